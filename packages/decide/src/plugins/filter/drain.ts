import type { Filter } from "../plugin.ts";

/** Configuration goes on arriving, so that the member is ready for work when it is undrained. */
export const drain: Filter = {
  name: "Drain",
  judge: ({ cluster }, { workload }) =>
    cluster.spec.drained && workload.mobility !== "plain"
      ? { effect: "Evict", message: "it is drained" }
      : undefined,
};
