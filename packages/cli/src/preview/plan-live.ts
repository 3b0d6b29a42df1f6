import { isCrd, type Policy, recordedRestore, travels } from "@skerry/api";
import { hasCode, keyOf, KindNotServed, type Kube, type KubeObject, refOf } from "@skerry/kube";
import { readHub } from "@skerry/runtime";
import type { Subject } from "@skerry/decide";
import { inBatches } from "../batches.ts";
import { warn } from "../output.ts";
import { readPlacements, readRules, readSources, withSources } from "./hub-state.ts";
import { changesOf, type Outcome, outcomesOf } from "./outcome.ts";
import { overlayRules, overlaySource } from "./overlay.ts";
import type { Proposal } from "./proposal.ts";
import { previewWith } from "./run-preview.ts";
import { withDependencies } from "./with-dependencies.ts";

/** The objects among the files, and those on the hub that the files' rules bind or change. */
export async function planLive(
  hub: Kube,
  proposal: Proposal,
  allowUrls: readonly string[],
  signal: AbortSignal,
): Promise<Outcome[]> {
  const { policies, overrides, profiles, fleet, described, sources } = proposal;
  const reach = namespacesOf([...policies, ...overrides, ...profiles, ...fleet, ...described]);
  const scope = reach.includes("") ? undefined : namespacesOf([...policies, ...overrides, ...sources]);
  const [rules, placed, reached] = await Promise.all([
    readRules(hub, scope, signal),
    readPlacements(hub, sources.some(isCrd) ? undefined : scope, signal),
    reach.length > 0 ? readSources(hub, scope && reach, signal) : new Map<string, KubeObject>(),
  ]);

  const previousOf = (source: KubeObject) => placed.get(keyOf(refOf(source)))?.spec;
  const filed = await inBatches(proposal.sources.filter(travels), async (proposed) => {
    const key = keyOf(refOf(proposed));
    const live = reached.get(key) ?? (await liveVersionOf(hub, proposed, signal));
    const source = overlaySource(live, proposed);
    reached.delete(key);
    return { source, previous: previousOf(source), live };
  });
  const others = [...reached.values()].map((source) => ({ source, previous: previousOf(source) }));

  const proposed = { ...overlayRules(rules, proposal), placed };
  const preview = (subjects: readonly Subject[]) => previewWith(subjects, proposed, allowUrls, signal);
  const outcomes = outcomesOf(
    await withDependencies(hub, [...filed, ...others], placed, preview, signal),
    rules,
    proposed,
  );
  const isFiled = new Set(filed.map(({ source }) => source));
  return outcomes.filter(
    (outcome) =>
      isFiled.has(outcome.source) ||
      isChanged(outcome) ||
      policies.some((policy) => isBoundBy(policy, outcome)),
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
  const [rules, placed] = await Promise.all([
    readRules(hub, undefined, signal),
    readPlacements(hub, undefined, signal),
  ]);
  const waiting = [...placed.values()].filter(({ spec }) => restored ?? spec.held);
  const subjects = (await withSources(hub, waiting, undefined, signal)).map((subject) => ({
    ...subject,
    isRewritten: restored !== undefined,
  }));
  const preview = (some: readonly Subject[]) => previewWith(some, { ...rules, placed }, allowUrls, signal);
  const outcomes = outcomesOf(await withDependencies(hub, subjects, placed, preview, signal), rules, rules);
  return outcomes.filter(
    (outcome) => (restored ?? outcome.previous?.held) !== undefined || isChanged(outcome),
  );
}

const namespacesOf = (objects: readonly KubeObject[]) => [
  ...new Set(objects.map(({ metadata }) => metadata.namespace ?? "")),
];

const isChanged = (outcome: Outcome) =>
  changesOf(outcome).length > 0 ||
  [...outcome.copies.values()].some(({ problem }) => problem) ||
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
