import {
  type Cluster,
  holdsData,
  isNamespace,
  type PlacementSpec,
  type Policy,
  POLICY_LABEL,
  PolicyRules,
  schedulingInputsOf,
  type Share,
} from "@skerry/api";
import { type KubeObject, sameJson } from "@skerry/kube";
import { bind } from "./bind.ts";
import { place } from "./place.ts";

export interface Situation {
  readonly source: KubeObject;
  /** What was last decided for it. */
  readonly previous: PlacementSpec | undefined;
  readonly policies: readonly Policy[];
  readonly fleet: readonly Cluster[];
  /** For any withdrawal that this decision makes. */
  readonly withdrawalId: string;
}

/**
 * The Placement that a living object should have, or undefined if it needs none. Fed its own result,
 * it returns it unchanged. Only a decision that succeeds withdraws a copy; any other freezes them all.
 */
export function decide({
  source,
  previous,
  policies,
  fleet,
  withdrawalId,
}: Situation): PlacementSpec | undefined {
  const resource = { apiVersion: source.apiVersion, kind: source.kind, name: source.metadata.name };
  const before = regroup({ clusters: [], ...previous, resource }, fleet);
  const settle = (decision: Decision) => withDecision(before, source, decision, withdrawalId);

  if (isNamespace(source)) return settle({ clusters: fleet.map(({ metadata: { name } }) => ({ name })) });

  const binding = bind(source, policies);
  if (binding.kind === "missing") {
    return freeze(
      before,
      "PolicyNotFound",
      `the label ${POLICY_LABEL} names ${binding.name}, which does not exist`,
    );
  }
  if (binding.kind === "unbound") {
    const last = before.policy ? `; it was last placed by ${before.policy.kind} ${before.policy.name}` : "";
    return previous && freeze(before, "NoPolicy", `no policy selects the object${last}`);
  }

  const { kind, metadata, spec } = binding.policy;
  const rules = PolicyRules.parse(spec);
  const rebalance =
    before.policy !== undefined && !sameJson(divisionOf(before.policy.rules), divisionOf(rules));
  const answer = place({ source, rules, fleet, current: before.clusters, rebalance });
  if (answer.kind === "impossible")
    return freeze(before, answer.reason, `${kind} ${metadata.name}: ${answer.message}`);

  return settle({
    policy: { kind, name: metadata.name, generation: metadata.generation ?? 1, rules },
    clusters: answer.clusters,
    unplaced: answer.unplaced || undefined,
    warnings: answer.warnings,
  });
}

type Decision = Pick<PlacementSpec, "policy" | "clusters" | "unplaced" | "warnings">;

export const freeze = (spec: PlacementSpec, reason: string, message: string): PlacementSpec => ({
  ...spec,
  frozen: { reason, message },
});

export const unlessEmpty = <Item>(items: Item[]): Item[] | undefined =>
  items.length > 0 ? items : undefined;

/** Sorts the copies by whether their member is in the fleet. Nothing is owed to one that has left. */
export function regroup(spec: PlacementSpec, fleet: readonly Cluster[]): PlacementSpec {
  const members = new Set(fleet.map(({ metadata }) => metadata.name));
  const shares = [...spec.clusters, ...(spec.departed ?? [])].sort(byName);
  return {
    ...spec,
    clusters: shares.filter(({ name }) => members.has(name)),
    departed: unlessEmpty(shares.filter(({ name }) => !members.has(name))),
    withdrawals: unlessEmpty(spec.withdrawals?.filter(({ cluster }) => members.has(cluster)) ?? []),
  };
}

function withDecision(
  before: PlacementSpec,
  source: KubeObject,
  decision: Decision,
  id: string,
): PlacementSpec {
  const chosen = new Set(decision.clusters.map(({ name }) => name));
  const dropped = before.clusters.filter(({ name }) => !chosen.has(name));
  const [staying, leaving] = holdsData(source) ? [dropped, []] : [[], dropped];
  return {
    ...decision,
    resource: before.resource,
    inputs: schedulingInputsOf(source),
    clusters: [...decision.clusters, ...staying].sort(byName),
    withdrawals: unlessEmpty([
      ...(before.withdrawals ?? []).filter(({ cluster }) => !chosen.has(cluster)),
      ...leaving.map(({ name }) => ({ cluster: name, action: "Delete" as const, id })),
    ]),
    warnings: unlessEmpty([
      ...(decision.warnings ?? []),
      ...staying.map(({ name }) => `it stays in ${name}, where deleting it would delete data`),
    ]),
    departed: before.departed,
  };
}

const divisionOf = ({ mode, clusters, clusterSelector }: PolicyRules) => ({
  mode,
  clusters: clusters?.toSorted(byName),
  clusterSelector,
});

const byName = (a: Pick<Share, "name">, b: Pick<Share, "name">) => (a.name < b.name ? -1 : 1);
