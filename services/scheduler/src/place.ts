import { type Cluster, hasOrdinals, isAway, type PolicyRules, replicasOf, type Share } from "@skerry/api";
import { digestOf, keyOf, type KubeObject, matchesLabels, refOf } from "@skerry/kube";
import { type Candidate, divide } from "./divide.ts";
import { sum } from "./webster.ts";

export interface Question {
  readonly source: KubeObject;
  readonly rules: PolicyRules;
  readonly fleet: readonly Cluster[];
  readonly current: readonly Share[];
  /** The policy's members or weights were edited, which is a request to move replicas. */
  readonly rebalance: boolean;
}

export type Answer =
  | {
      readonly kind: "placed";
      readonly clusters: Share[];
      readonly unplaced: number;
      readonly warnings: string[];
    }
  | { readonly kind: "impossible"; readonly reason: string; readonly message: string };

/** Which members an object goes to under a policy, and with how many replicas. */
export function place(question: Question): Answer {
  const { source, rules, fleet } = question;
  const named = new Set(rules.clusters?.map(({ name }) => name));
  const allowed = fleet.filter(({ metadata }) => !rules.clusters || named.has(metadata.name));
  const eligible = allowed.filter(({ metadata }) => matchesLabels(rules.clusterSelector, metadata.labels));

  for (const { metadata } of fleet) named.delete(metadata.name);
  const warnings = named.size > 0 ? [`spec.clusters names no member in ${[...named].join(", ")}`] : [];
  if (eligible.length === 0) {
    const unselected = allowed.length > 0 ? "spec.clusterSelector matches none of the members" : undefined;
    return {
      kind: "impossible",
      reason: "NoClusterFits",
      message: unselected ?? warnings[0] ?? "no member has joined",
    };
  }

  const replicas = replicasOf(source);
  if (rules.mode === "Duplicate" || replicas === undefined) {
    const clusters = eligible.map(({ metadata: { name } }) => ({ name, replicas }));
    return { kind: "placed", clusters, unplaced: 0, warnings };
  }
  if (hasOrdinals(source) && eligible.length > 1) {
    const message = `dividing a ${source.kind} would repeat its ordinals: bind it to one member, or to mode Duplicate`;
    return { kind: "impossible", reason: "NotDivisible", message };
  }

  const clusters = shareOut(replicas, eligible, question);
  const unplaced = replicas - sum(clusters.map((share) => share.replicas));
  if (replicas > 0 && unplaced === replicas) {
    const message = "the weights and maxReplicas in spec.clusters leave no place for any replica";
    return { kind: "impossible", reason: "NoClusterFits", message };
  }
  if (replicas > 0 && sum(rules.clusters?.map(({ minReplicas = 0 }) => minReplicas) ?? []) > replicas) {
    warnings.push("the minReplicas in spec.clusters add up to more than there are replicas");
  }
  return { kind: "placed", clusters, unplaced, warnings };
}

function shareOut(
  total: number,
  eligible: readonly Cluster[],
  { source, rules, current, rebalance }: Question,
) {
  const key = keyOf(refOf(source));
  const entries = new Map(rules.clusters?.map((entry) => [entry.name, entry]));
  const held = new Map(current.map(({ name, replicas = 0 }) => [name, replicas]));

  // Each object breaks ties in an order of its own, so that workloads of one replica do not pile up.
  const candidates = eligible
    .map((cluster) => {
      const { name } = cluster.metadata;
      const { weight = 1, minReplicas: min = 0, maxReplicas: max = Infinity } = entries.get(name) ?? {};
      const order = digestOf(`${key} ${name}`);
      return { name, order, away: isAway(cluster), weight, min, max, current: held.get(name) ?? 0 };
    })
    .sort((a, b) => (a.order < b.order ? -1 : 1));

  const run = (list: readonly Candidate[]) => divide(total, list, rules.avoidDisruption && !rebalance);
  const plain = run(candidates);
  // A member that is away gets nothing more, as long as the others can take it.
  const spared = candidates.some(({ away, current: has }, index) => away && (plain[index] ?? 0) > has)
    ? run(candidates.map((c) => (c.away ? { ...c, max: Math.min(c.max, c.current) } : c)))
    : plain;
  const counts = sum(spared) === sum(plain) && !rebalance ? spared : plain;

  // Scaling deletes no copy, and a workload that starts at zero still arrives.
  const startsAtZero = total === 0 && !candidates.some(({ name }) => held.has(name));
  return candidates
    .map(({ name }, index) => ({ name, replicas: counts[index] ?? 0 }))
    .filter(({ name, replicas }) => replicas > 0 || held.has(name) || startsAtZero);
}
