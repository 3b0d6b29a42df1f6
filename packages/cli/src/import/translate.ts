import {
  describe,
  groupOf,
  keyOf,
  type KubeObject,
  listAt,
  type Manifest,
  refOf,
  sameJson,
  UserError,
  valueAt,
} from "@skerry/kube";
import type { Document } from "../manifests/read.ts";
import { scopesOf } from "../preview/scopes.ts";
import { isPeersKey, reportControls, reportLostOverrides, reportRebinding } from "./controls.ts";
import type { Draft, OverrideSpec, PropagationSpec, Source } from "./draft.ts";
import { Field, type Finding } from "./findings.ts";
import { type Choices, type Finished, finishOverride, finishPropagation } from "./finish.ts";
import { karmadaOverrides } from "./karmada/overrides.ts";
import { karmadaPropagation } from "./karmada/propagation.ts";
import { kubeAdmiralOverrides } from "./kubeadmiral/overrides.ts";
import { kubeAdmiralPropagation } from "./kubeadmiral/propagation.ts";
import { inPeersOrder } from "./override-order.ts";

export interface Translation {
  /** Overrides first, so that applying them in order sends nothing without its overrides. */
  readonly policies: readonly Manifest[];
  readonly findings: readonly Finding[];
  /** What is not one of the peers' policies. */
  readonly skipped: readonly Manifest[];
}

const PEERS = new Map([
  ["core.kubeadmiral.io", { propagation: kubeAdmiralPropagation, overrides: kubeAdmiralOverrides }],
  ["policy.karmada.io", { propagation: karmadaPropagation, overrides: karmadaOverrides }],
]);
const VERSION = "v1alpha1";

const peerOf = ({ apiVersion, kind }: Manifest) =>
  /^(Cluster)?(Propagation|Override)Policy$/.test(kind) ? PEERS.get(groupOf(apiVersion)) : undefined;

/** Throws only at a policy that its own tool would refuse. All else that is amiss is a finding. */
export function translate(documents: readonly Document[], choices: Choices = {}): Translation {
  const findings: Finding[] = [];
  const skipped = documents.filter(({ manifest }) => !peerOf(manifest));
  const others = ordinaryObjectsIn(skipped, choices.namespace);
  const objects = others.map(({ object }) => object);

  const propagations: Draft<PropagationSpec>[] = [];
  const overrides: Draft<OverrideSpec>[] = [];
  for (const document of documents) {
    const { apiVersion, kind, metadata } = document.manifest;
    const peer = peerOf(document.manifest);
    if (!peer) continue;
    const root = new Field(document, findings);
    if (!apiVersion.endsWith(`/${VERSION}`)) {
      root.at("apiVersion").gap(`only ${VERSION} is known`, "Export the policy in that version.");
      continue;
    }
    const isClusterScoped = kind.startsWith("Cluster");
    const namespace = isClusterScoped ? undefined : namespaceOf(document.manifest, choices);
    const source: Source = { document, root, name: metadata.name, namespace, isClusterScoped, objects };
    if (kind.endsWith("OverridePolicy")) overrides.push(...peer.overrides(source));
    else propagations.push(...peer.propagation(source));
  }

  const ordered = inPeersOrder(distinct(overrides)).flatMap((draft) => finishOverride(draft, choices));
  const binding = distinct(propagations).flatMap((draft) => finishPropagation(draft, choices));
  const policies = unique([...ordered, ...binding]);

  const [bindingIn, orderedIn] = [inReachOf(binding), inReachOf(ordered)];
  for (const { document, object } of others) {
    const [root, { namespace }] = [new Field(document, findings), object.metadata];
    reportControls(object, root, choices.adopt ?? false);
    reportRebinding(object, root, bindingIn(namespace));
    reportLostOverrides(object, root, orderedIn(namespace));
  }
  return { policies, findings, skipped: skipped.map(({ manifest }) => manifest) };
}

/** Those that can select an object of a namespace, or of none. */
function inReachOf<Stored>(all: readonly Finished<Stored>[]): (namespace: string | undefined) => Stored[] {
  const known = new Map<string | undefined, Stored[]>();
  return (namespace) => {
    const found =
      known.get(namespace) ??
      all
        .filter(
          ({ draft }) => draft.isClusterScoped || (namespace && (draft.namespace ?? namespace) === namespace),
        )
        .map(({ stored }) => stored);
    known.set(namespace, found);
    return found;
  };
}

function ordinaryObjectsIn(documents: readonly Document[], fallback = "default") {
  const isNamespaced = scopesOf(
    [],
    documents.map(({ manifest }) => manifest),
  );
  return documents
    .filter(({ manifest }) => !isPeersKey(manifest.apiVersion))
    .map((document) => {
      const { manifest } = document;
      const namespace = isNamespaced(manifest) ? manifest.metadata.namespace || fallback : undefined;
      const metadata = { ...manifest.metadata, namespace, uid: "", resourceVersion: "" };
      const object: KubeObject = { ...manifest, metadata };
      return { document, object };
    });
}

/** A policy that names no namespace can only be meant for the one in its selectors. */
function namespaceOf(policy: Manifest, choices: Choices): string | undefined {
  const selected = listAt(policy, "spec", "resourceSelectors").map((selector) =>
    valueAt(selector, "namespace"),
  );
  return [policy.metadata.namespace, choices.namespace, ...selected].find(
    (name): name is string => typeof name === "string" && name !== "",
  );
}

/** A policy may be among the files twice, as long as both say the same. */
function distinct<Spec>(drafts: readonly Draft<Spec>[]): Draft<Spec>[] {
  const seen = new Map<string, Draft<Spec>>();
  for (const draft of drafts) {
    const key = [draft.isClusterScoped, draft.namespace, draft.name].join("/");
    const earlier = seen.get(key);
    if (!earlier) seen.set(key, draft);
    else if (!sameJson(earlier.spec, draft.spec)) throw collision(draft.name, earlier, draft);
  }
  return [...seen.values()];
}

/** A name that was made up may be taken. */
function unique(finished: readonly Finished<unknown>[]): Manifest[] {
  const seen = new Map<string, Draft<unknown>>();
  for (const { manifest, draft } of finished) {
    const earlier = seen.get(keyOf(refOf(manifest)));
    if (earlier) throw collision(describe(refOf(manifest)), earlier, draft);
    seen.set(keyOf(refOf(manifest)), draft);
  }
  return finished.map(({ manifest }) => manifest);
}

const collision = (name: string, earlier: Draft<unknown>, later: Draft<unknown>) =>
  new UserError(
    `${later.source.document.where()}: this policy and the one in ${earlier.source.document.where()} would both be ${name}`,
    "Rename one of them, or give them different namespaces.",
  );
