import type { Resources } from "@skerry/api";
import type { RoomRecord } from "@skerry/bus";
import { type Amounts, amountsOf } from "@skerry/kube";
import type { Stock } from "./room.ts";

/** Every node has these, so figures that leave one out say nothing about it. */
const UNSTATED: Amounts = { cpu: Infinity, memory: Infinity, "ephemeral-storage": Infinity, pods: Infinity };

/** Twice what Kubernetes supports. A count in a file is not allowed to exhaust memory. */
const MAX_GROUP = 10_000;

/** From the watcher's records. */
export function stockOfRecords(records: Iterable<RoomRecord | undefined>): Stock {
  const all = [...records];
  const nodes = all
    .filter((record) => record?.type === "node")
    .map(({ name, labels, taints, allocatable, used }) => {
      const free = Object.entries(allocatable).map(([resource, amount]) => [
        resource,
        amount - (used[resource] ?? 0),
      ]);
      return { name, labels, taints, allocatable, free: Object.fromEntries(free) };
    });
  return { nodes, quotas: all.filter((record) => record?.type === "quota") };
}

/** From a Cluster's status. Totals alone are taken for one node that admits every pod. */
export function stockOfStatus({ nodes, quotas = [], available, allocatable }: Resources): Stock {
  const totals = {
    allocatable: { ...UNSTATED, ...amountsOf(available), ...amountsOf(allocatable) },
    free: { ...UNSTATED, ...amountsOf(available ?? allocatable) },
  };
  const each = nodes?.flatMap((group) => {
    const node = {
      name: group.name,
      labels: group.labels ?? {},
      taints: group.taints,
      allocatable: { pods: Infinity, ...amountsOf(group.allocatable ?? group.available) },
      free: { pods: Infinity, ...amountsOf(group.available) },
    };
    return Array.from({ length: Math.min(group.count, MAX_GROUP) }, () => node);
  });
  return {
    nodes: each ?? [totals],
    quotas: quotas.map(({ namespace, available: left }) => ({
      namespace,
      left: amountsOf(left),
      scopes: [],
    })),
  };
}
