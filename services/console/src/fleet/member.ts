import { type Cluster, conditionOf } from "@skerry/api";
import { amountIn, amountsOf } from "@skerry/kube";
import type { Member } from "../contract.ts";

export function memberOf({ metadata, spec, status }: Cluster): Member {
  const resources = status?.resources;
  const roomFor = (resource: string, unit = 1) => ({
    allocatable: amountIn(amountsOf(resources?.allocatable), resource) / unit,
    available: amountIn(amountsOf(resources?.available), resource) / unit,
  });
  return {
    name: metadata.name,
    labels: metadata.labels ?? {},
    ready: conditionOf(status?.conditions, "Ready"),
    drained: spec.drained ?? false,
    suspended: spec.suspended ?? false,
    taints: spec.taints ?? [],
    kubernetesVersion: status?.kubernetesVersion,
    nodes: resources && (resources.nodes ?? []).reduce((sum, { count }) => sum + count, 0),
    room: resources && { cpu: roomFor("cpu", 1000), memory: roomFor("memory"), pods: roomFor("pods") },
  };
}
