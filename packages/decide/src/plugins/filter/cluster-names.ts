import type { Filter } from "../plugin.ts";

export const clusterNames: Filter = {
  name: "ClusterNames",
  judge: ({ entry }, { rules }) =>
    rules.clusters && !entry ? { effect: "Exclude", message: "spec.clusters does not name it" } : undefined,
};
