import { matchesLabels } from "@skerry/kube";
import type { Filter } from "../plugin.ts";

export const clusterLabels: Filter = {
  name: "ClusterLabels",
  judge({ cluster }, { rules: { clusterSelector, spread } }) {
    const { labels = {} } = cluster.metadata;
    if (clusterSelector && !matchesLabels(clusterSelector, labels)) {
      return { effect: "Exclude", message: "spec.clusterSelector does not match its labels" };
    }
    const lacked = spread?.find(({ topologyKey }) => !Object.hasOwn(labels, topologyKey));
    return (
      lacked && { effect: "Exclude", message: `it lacks the label ${lacked.topologyKey} of spec.spread` }
    );
  },
};
