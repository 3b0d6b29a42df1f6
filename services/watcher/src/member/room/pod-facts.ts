import {
  type Amounts,
  groupKindOf,
  keyOf,
  type KubeObject,
  listAt,
  podRequests,
  valueAt,
} from "@skerry/kube";

const WORKLOADS = new Set(["Job.batch", "ReplicaSet.apps", "ReplicationController", "StatefulSet.apps"]);

/** All that is kept of a pod. */
export interface PodFacts {
  /** Empty until it is bound. */
  readonly node: string;
  /** Its workload's key. Empty if it has none. */
  readonly workload: string;
  readonly requests: Amounts;
  readonly terminating: boolean;
  /** When the member's scheduler found it unschedulable, if it still is. */
  readonly stuckSince: number | undefined;
}

export function podFactsOf(pod: KubeObject): PodFacts {
  const node = valueAt(pod, "spec", "nodeName");
  return {
    node: typeof node === "string" ? node : "",
    workload: workloadOf(pod),
    requests: podRequests(pod["spec"], pod["status"]),
    terminating: pod.metadata.deletionTimestamp !== undefined,
    stuckSince: node ? undefined : stuckSince(pod),
  };
}

function workloadOf({ metadata: { namespace, labels, ownerReferences } }: KubeObject): string {
  const owner = ownerReferences?.find(({ controller }) => controller);
  if (!owner || !WORKLOADS.has(groupKindOf(owner))) return "";

  // A Deployment names each ReplicaSet after itself and this label, which saves watching ReplicaSets.
  const hash = owner.kind === "ReplicaSet" && labels?.["pod-template-hash"];
  if (!hash || !owner.name.endsWith(`-${hash}`)) return keyOf({ ...owner, namespace });
  return keyOf({ ...owner, namespace, kind: "Deployment", name: owner.name.slice(0, -hash.length - 1) });
}

function stuckSince(pod: KubeObject): number | undefined {
  const scheduled = listAt(pod, "status", "conditions").find((c) => valueAt(c, "type") === "PodScheduled");
  if (valueAt(scheduled, "status") !== "False" || valueAt(scheduled, "reason") !== "Unschedulable")
    return undefined;
  const since = valueAt(scheduled, "lastTransitionTime");
  return Date.parse(typeof since === "string" ? since : (pod.metadata.creationTimestamp ?? "")) || 0;
}
