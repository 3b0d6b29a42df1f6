import { type Cluster, isAway } from "@skerry/api";

/** When most members are silent, the fault is more likely the hub's own. */
export const isInDoubt = (fleet: readonly Cluster[]): boolean =>
  fleet.filter(isAway).length > fleet.length / 2;
