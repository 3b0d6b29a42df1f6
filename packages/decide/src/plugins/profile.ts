import type { PluginName, ProfileSpec, Webhook } from "@skerry/api";
import { digestOf, memoized } from "@skerry/kube";
import { availability } from "./filter/availability.ts";
import { clusterLabels } from "./filter/cluster-labels.ts";
import { clusterNames } from "./filter/cluster-names.ts";
import { drain } from "./filter/drain.ts";
import { servedApis } from "./filter/served-apis.ts";
import { taintToleration } from "./filter/taint-toleration.ts";
import type { Filter, Score, Select } from "./plugin.ts";
import { balancedAllocation, leastAllocated, mostAllocated } from "./score/allocation.ts";
import { preferUntainted } from "./score/prefer-untainted.ts";
import { maxClusters } from "./select/max-clusters.ts";
import { topologySpread } from "./select/topology-spread.ts";

export interface Profile {
  readonly digest: string;
  readonly filters: readonly Filter[];
  readonly scores: readonly { readonly score: Score; readonly weight: number }[];
  readonly selects: readonly Select[];
  /** Whether room bounds a member's share. */
  readonly fits: boolean;
  readonly webhooks: readonly Webhook[];
}

const SCORES: readonly (readonly [PluginName, Score])[] = [
  ["TaintToleration", preferUntainted],
  ["LeastAllocated", leastAllocated],
  ["MostAllocated", mostAllocated],
  ["BalancedAllocation", balancedAllocation],
];

export const DEFAULTS: ProfileSpec = {};

/** What a policy says in so many words, and what keeps the safety rules, cannot be turned off. */
export const profileOf = memoized((spec: ProfileSpec): Profile => {
  const settingOf = (plugin: PluginName) => spec.plugins?.find(({ name }) => name === plugin);
  const runs = (plugin: PluginName) => settingOf(plugin)?.enabled ?? plugin !== "MostAllocated";
  return {
    digest: digestOf(spec),
    filters: [
      clusterNames,
      clusterLabels,
      drain,
      ...(runs("TaintToleration") ? [taintToleration] : []),
      ...(runs("ServedApis") ? [servedApis] : []),
      availability,
    ],
    scores: SCORES.filter(([name]) => runs(name)).map(([name, score]) => ({
      score,
      weight: settingOf(name)?.weight ?? 1,
    })),
    selects: [maxClusters, topologySpread],
    fits: runs("ResourceFit"),
    webhooks: spec.webhooks ?? [],
  };
});
