import { sameJson, unlessEmpty } from "@skerry/kube";
import * as z from "zod";
import type { PropagationSpec } from "../draft.ts";
import type { Field } from "../findings.ts";
import type { Members } from "../members.ts";
import { Count, listOf, Text, Toleration } from "../shared-schemas.ts";
import { Affinity, labelNeeded, membersIn } from "./selectors.ts";

const StaticWeight = z.object({ targetCluster: Affinity, weight: Count });

const Spread = z.object({
  spreadByField: z.enum(["cluster", "region", "zone", "provider"]).optional(),
  spreadByLabel: Text,
  minGroups: Count.optional(),
  maxGroups: Count.optional(),
});

export const Placement = z.object({
  clusterAffinity: Affinity.optional(),
  clusterAffinities: listOf(Affinity.extend({ affinityName: Text, overflowAffinities: listOf(z.unknown()) })),
  clusterTolerations: listOf(Toleration),
  spreadConstraints: listOf(Spread),
  replicaScheduling: z
    .object({
      replicaSchedulingType: z.enum(["Duplicated", "Divided"]).default("Divided"),
      replicaDivisionPreference: z.enum(["Aggregated", "Weighted"]).default("Weighted"),
      weightPreference: z
        .object({
          staticWeightList: listOf(StaticWeight),
          dynamicWeight: z.literal("AvailableReplicas").optional(),
        })
        .optional(),
    })
    .optional(),
  workloadAffinity: z.unknown().optional(),
});
type Placement = z.infer<typeof Placement>;

/** Undefined if its members cannot be expressed. */
export function placementOf(placement: Placement, field: Field): PropagationSpec | undefined {
  const { replicaScheduling: scheduling, spreadConstraints, workloadAffinity } = placement;
  if (workloadAffinity) {
    const instead = "Give the workloads policies that list the same members, or different ones.";
    field.at("workloadAffinity").gap("Skerry places each workload by itself", instead);
  }
  const members = firstGroupOf(placement, field);
  if (!members) return undefined;

  const divides = scheduling?.replicaSchedulingType === "Divided";
  const compacts = divides && scheduling.replicaDivisionPreference === "Aggregated";
  const isStatic = divides && !compacts && !scheduling.weightPreference?.dynamicWeight;
  if (isStatic && spreadConstraints.length > 0) {
    field.at("spreadConstraints").note("left out, since Karmada ignores them under static weights.");
  }
  const weights = scheduling?.weightPreference?.staticWeightList ?? [];
  const weighted = isStatic ? weightsOf(weights, members, field.at("replicaScheduling")) : undefined;
  return {
    mode: divides ? "Divide" : "Duplicate",
    strategy: compacts ? "Compact" : undefined,
    clusters: weighted ?? members.clusters?.map((name) => ({ name })),
    clusterSelector: members.clusterSelector,
    ...(!isStatic && spreadOf(spreadConstraints, field.at("spreadConstraints"))),
  };
}

function firstGroupOf({ clusterAffinity, clusterAffinities }: Placement, field: Field): Members | undefined {
  const [first, ...others] = clusterAffinities;
  if (!first) return membersIn(clusterAffinity, field.at("clusterAffinity"));
  const groups = field.at("clusterAffinities");
  if (clusterAffinity) return groups.gap("cannot go with clusterAffinity", "Keep one of the two.");

  const reason = "Skerry has no ordered groups of members, so only the first is used";
  const instead = "List all their members in order in clusters, with strategy: Binpack and failover.";
  for (const index of others.keys()) groups.at(index + 1).gap(reason, instead);
  if (first.overflowAffinities.length > 0) groups.at(0, "overflowAffinities").gap(reason, instead);
  return membersIn(first, groups.at(0));
}

/** A member has the highest of the weights that match it, or else 0. If all have 0, all have 1. */
function weightsOf(given: readonly z.infer<typeof StaticWeight>[], members: Members, field: Field) {
  const list = field.at("weightPreference", "staticWeightList");
  const entries = given.flatMap(({ targetCluster, weight }, index) => {
    const entry = list.at(index, "targetCluster");
    const target = membersIn(targetCluster, entry);
    if (!target) return [];
    if (!target.clusterSelector || sameJson(target.clusterSelector, members.clusterSelector)) {
      return { names: target.clusters, weight };
    }
    entry.gap("Skerry weighs members by name, not by labels or fields", "List them in clusterNames.");
    return [];
  });

  const listed = entries.every(({ names }) => names) ? entries.flatMap(({ names = [] }) => names) : [];
  const candidates = members.clusters ?? unlessEmpty([...new Set(listed)]);
  if (!candidates) {
    return field.gap(
      "fixed or equal shares need the members' names, and without them Skerry shares by free room",
      "List the members in clusterAffinity.clusterNames, or set weightPreference.dynamicWeight: AvailableReplicas.",
    );
  }
  if (!members.clusters) list.note("only these members are used, even for objects that have no replicas.");

  const weighted = candidates.map((name) => ({
    name,
    weight: Math.max(
      0,
      ...entries.map(({ names, weight }) => ((names?.includes(name) ?? true) ? weight : 0)),
    ),
  }));
  return weighted.some(({ weight }) => weight > 0)
    ? weighted
    : candidates.map((name) => ({ name, weight: 1 }));
}

function spreadOf(given: readonly z.infer<typeof Spread>[], field: Field): PropagationSpec {
  const isByCluster = ({ spreadByLabel, spreadByField = "cluster" }: z.infer<typeof Spread>) =>
    !spreadByLabel && spreadByField === "cluster";
  const maxClusters = given.find(isByCluster)?.maxGroups || undefined;

  const spread = given.flatMap((constraint, index) => {
    const { spreadByLabel, spreadByField = "", minGroups, maxGroups } = constraint;
    const minDomains = minGroups || 1;
    if (isByCluster(constraint)) {
      if (minDomains > 1) field.at(index, "minGroups").note("with fewer members, Skerry uses those it has.");
      return [];
    }
    if (!spreadByLabel) field.at(index, "spreadByField").note(labelNeeded(spreadByField));
    if (maxGroups && maxGroups < (maxClusters ?? Infinity)) {
      const instead = "Bound the members with maxClusters, or choose the domains with clusterSelector.";
      field.at(index, "maxGroups").gap("Skerry sets no upper bound on domains", instead);
    }
    return { topologyKey: spreadByLabel ?? spreadByField, minDomains };
  });
  return { maxClusters, spread: unlessEmpty(spread) };
}
