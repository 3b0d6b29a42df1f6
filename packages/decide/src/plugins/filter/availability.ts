import { conditionOf, millisecondsOf } from "@skerry/api";
import type { Filter } from "../plugin.ts";

export const availability: Filter = {
  name: "Availability",
  judge({ cluster, share }, { rules: { failover }, workload, world }) {
    const ready = conditionOf(cluster.status?.conditions, "Ready");
    if (!ready || ready.status === "True")
      return cluster.spec.suspended ? { effect: "Away", message: "it is suspended" } : undefined;

    const message = "it is not Ready";
    if (!share || workload.mobility === "plain") return { effect: "Away", message };
    if (!failover) return { effect: "Away", message: `${message}, and spec.failover is not set` };
    if (world.confidentSince === undefined) {
      return { effect: "Away", message: `${message}, but nor are most members, so nothing fails over` };
    }
    const until =
      Math.max(Date.parse(ready.lastTransitionTime), world.confidentSince) + millisecondsOf(failover.after);
    return until <= world.now
      ? { effect: "Lose", message: `it has not been Ready for ${failover.after}` }
      : { effect: "Away", message: `${message}, and fails over after ${failover.after}`, until };
  },
};
