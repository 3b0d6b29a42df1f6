import { type Policy, sourceRefOf, travels } from "@skerry/api";
import {
  hasCode,
  keyOf,
  type KubeconfigChoice,
  KindNotServed,
  type Kube,
  type KubeObject,
  refOf,
  UserError,
} from "@skerry/kube";
import { readAllowList, readHub } from "@skerry/runtime";
import { withHub } from "../hub.ts";
import { type Document, readManifests } from "../manifests/read.ts";
import { type Format, printDocument, printLines } from "../output.ts";
import { readPlacements, readRules, readSources, withSources } from "../preview/hub-state.ts";
import { overlayRules, overlaySource } from "../preview/overlay.ts";
import { type Proposal, proposalOf } from "../preview/proposal.ts";
import { changesOf, documentOf, linesOf, type Outcome } from "../preview/report.ts";
import { previewWith } from "../preview/run-preview.ts";

export interface PlanOptions extends KubeconfigChoice {
  readonly filename?: readonly string[];
  readonly offline?: boolean;
  readonly namespace?: string;
  readonly output?: Format;
  readonly allowUrls?: string;
}

/** How many of the files' objects are asked for at once. */
const BATCH = 32;

/** Shows what applying files would do, or with none, what `skerry approve` would. It only ever reads. */
export async function plan(options: PlanOptions, signal: AbortSignal): Promise<void> {
  const { filename, offline, namespace, output } = options;
  if (offline && !filename) throw new UserError("--offline has no files to read", "Name them with -f.");
  const allowUrls = offline ? [] : readAllowList(options.allowUrls, process.env);
  const documents = filename && (await readManifests(filename, signal));

  const outcomes =
    documents && offline
      ? await planOffline(proposalOf(documents, namespace ?? "default", []), signal)
      : await withHub(options, async (hub, own) => {
          await readHub(hub, signal);
          return documents
            ? planLive(hub, documents, { namespace: namespace ?? own, allowUrls }, signal)
            : planApproval(hub, allowUrls, signal);
        });
  if (output) printDocument(documentOf(outcomes), output);
  else
    printLines(
      documents || outcomes.length > 0
        ? linesOf(outcomes)
        : ["No withdrawal awaits approval. Name files with -f to preview them."],
    );
}

function planOffline(proposal: Proposal, signal: AbortSignal): Promise<Outcome[]> {
  if (proposal.fleet.length === 0) {
    throw new UserError(
      "there is no Cluster among the files",
      "Add the output of `skerry get clusters -o yaml`, or leave out --offline.",
    );
  }
  const running = new Map(
    proposal.placements.map((placement) => [keyOf(sourceRefOf(placement)), placement.spec]),
  );
  const subjects = proposal.sources
    .filter(travels)
    .map((source) => ({ source, previous: running.get(keyOf(refOf(source))) }));
  return previewWith(subjects, proposal, [], signal);
}

async function planLive(
  hub: Kube,
  documents: readonly Document[],
  { namespace, allowUrls }: { namespace: string; allowUrls: readonly string[] },
  signal: AbortSignal,
): Promise<Outcome[]> {
  const proposal = proposalOf(documents, namespace, (await hub.discovery.survey(signal)).resources);
  const namespacesOf = (objects: readonly (KubeObject | Policy)[]) => [
    ...new Set(objects.map(({ metadata }) => metadata.namespace ?? "")),
  ];

  // Rules reach objects that are not among the files.
  const reach = namespacesOf([...proposal.policies, ...proposal.profiles, ...proposal.fleet]);
  const scope = reach.includes("") ? undefined : namespacesOf([...proposal.policies, ...proposal.sources]);
  const [rules, placed, reached] = await Promise.all([
    readRules(hub, scope, signal),
    readPlacements(hub, scope, signal),
    reach.length > 0 ? readSources(hub, scope && reach, signal) : new Map<string, KubeObject>(),
  ]);

  const previousOf = (source: KubeObject) => placed.get(keyOf(refOf(source)))?.spec;
  const filed = proposal.sources.filter(travels);
  const subjects: (Omit<Outcome, "decision"> & { isFiled: boolean })[] = [];
  for (let start = 0; start < filed.length; start += BATCH) {
    const batch = filed.slice(start, start + BATCH).map(async (proposed) => {
      const live = reached.get(keyOf(refOf(proposed))) ?? (await liveVersionOf(hub, proposed, signal));
      const source = overlaySource(live, proposed);
      reached.delete(keyOf(refOf(proposed)));
      return { source, previous: previousOf(source), edited: source !== live, isFiled: true };
    });
    subjects.push(...(await Promise.all(batch)));
  }
  for (const source of reached.values())
    subjects.push({ source, previous: previousOf(source), isFiled: false });

  const outcomes = await previewWith(subjects, overlayRules(rules, proposal), allowUrls, signal);
  const isProposed = ({ decision: { spec }, source }: Outcome) =>
    proposal.policies.some(
      ({ kind, metadata }) =>
        kind === spec?.policy?.kind &&
        metadata.name === spec.policy.name &&
        (!metadata.namespace || metadata.namespace === source.metadata.namespace),
    );
  return outcomes.filter(
    (outcome) =>
      outcome.isFiled ||
      isProposed(outcome) ||
      changesOf(outcome).length > 0 ||
      outcome.decision.spec?.frozen?.message !== outcome.previous?.frozen?.message,
  );
}

/** Its CRD may be among the files, and a user may plan for an object that they cannot read. */
const liveVersionOf = (hub: Kube, proposed: KubeObject, signal: AbortSignal) =>
  hub.get(refOf(proposed), signal).catch((error: unknown) => {
    if (error instanceof KindNotServed || hasCode(error, 403)) return undefined;
    throw error;
  });

async function planApproval(
  hub: Kube,
  allowUrls: readonly string[],
  signal: AbortSignal,
): Promise<Outcome[]> {
  const held = [...(await readPlacements(hub, undefined, signal)).values()].filter(({ spec }) => spec.held);
  const subjects = await withSources(hub, held, undefined, signal);
  return previewWith(subjects, await readRules(hub, undefined, signal), allowUrls, signal);
}
