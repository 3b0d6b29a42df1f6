import { type Policy, recordedRestore, travels } from "@skerry/api";
import { hasCode, keyOf, KindNotServed, type Kube, type KubeObject, refOf } from "@skerry/kube";
import { readHub } from "@skerry/runtime";
import { inBatches } from "../batches.ts";
import { warn } from "../output.ts";
import { readPlacements, readRules, readSources, withSources } from "./hub-state.ts";
import { overlayRules, overlaySource } from "./overlay.ts";
import type { Proposal } from "./proposal.ts";
import { changesOf, type Outcome } from "./report.ts";
import { previewWith } from "./run-preview.ts";

/** The objects among the files, and those on the hub that the files' rules bind or change. */
export async function planLive(
  hub: Kube,
  proposal: Proposal,
  allowUrls: readonly string[],
  signal: AbortSignal,
): Promise<Outcome[]> {
  const reach = namespacesOf([...proposal.policies, ...proposal.profiles, ...proposal.fleet]);
  const scope = reach.includes("") ? undefined : namespacesOf([...proposal.policies, ...proposal.sources]);
  const [rules, placed, reached] = await Promise.all([
    readRules(hub, scope, signal),
    readPlacements(hub, scope, signal),
    reach.length > 0 ? readSources(hub, scope && reach, signal) : new Map<string, KubeObject>(),
  ]);

  const previousOf = (source: KubeObject) => placed.get(keyOf(refOf(source)))?.spec;
  const filed = await inBatches(proposal.sources.filter(travels), async (proposed) => {
    const key = keyOf(refOf(proposed));
    const live = reached.get(key) ?? (await liveVersionOf(hub, proposed, signal));
    const source = overlaySource(live, proposed);
    reached.delete(key);
    return { source, previous: previousOf(source), edited: source !== live, isFiled: true };
  });
  const others = [...reached.values()].map((source) => ({
    source,
    previous: previousOf(source),
    isFiled: false,
  }));

  const outcomes = await previewWith(
    [...filed, ...others],
    { ...overlayRules(rules, proposal), placed },
    allowUrls,
    signal,
  );
  return outcomes.filter(
    (outcome) =>
      outcome.isFiled || isChanged(outcome) || proposal.policies.some((policy) => isBoundBy(policy, outcome)),
  );
}

/** What `skerry approve` would let through. */
export async function planApproval(
  hub: Kube,
  allowUrls: readonly string[],
  signal: AbortSignal,
): Promise<Outcome[]> {
  const restored = recordedRestore(await readHub(hub, signal));
  if (restored) {
    warn(
      `the hub was restored (${restored}). Approval puts every copy back to what the hub holds, newer ones too. This shows where the copies will be, and cannot show what the members hold now.`,
    );
  }
  const waiting = [...(await readPlacements(hub, undefined, signal)).values()].filter(
    ({ spec }) => restored ?? spec.held,
  );
  const subjects = (await withSources(hub, waiting, undefined, signal)).map((subject) => ({
    ...subject,
    edited: restored !== undefined,
  }));
  return previewWith(subjects, await readRules(hub, undefined, signal), allowUrls, signal);
}

const namespacesOf = (objects: readonly KubeObject[]) => [
  ...new Set(objects.map(({ metadata }) => metadata.namespace ?? "")),
];

const isChanged = (outcome: Outcome) =>
  changesOf(outcome).length > 0 ||
  outcome.decision.spec?.frozen?.message !== outcome.previous?.frozen?.message;

function isBoundBy({ kind, metadata: { name, namespace } }: Policy, { source, decision }: Outcome): boolean {
  const applied = decision.spec?.policy;
  return (
    kind === applied?.kind && name === applied.name && (!namespace || namespace === source.metadata.namespace)
  );
}

/** Its CRD may be among the files, and a user may plan for an object that they cannot read. */
const liveVersionOf = (hub: Kube, proposed: KubeObject, signal: AbortSignal) =>
  hub.get(refOf(proposed), signal).catch((error: unknown) => {
    if (error instanceof KindNotServed || hasCode(error, 403)) return undefined;
    throw error;
  });
