import { hasOrdinals, isJob, isWorkload, podNeedsOf, podSpecOf, replicasOf, usesClaims } from "@skerry/api";
import { groupKindOf, keyOf, type KubeObject, memoized, refOf, valueAt } from "@skerry/kube";
import { type Pod, podOf } from "./room/pod.ts";

/** What stands in the way of moving an object when nobody edited its policy. */
export type Mobility =
  | "free"
  /** Configuration, and a DaemonSet, which belong wherever they are. */
  | "plain"
  /** A Job or a Pod, which would run again. */
  | "once"
  | "claims"
  /** A StatefulSet that deletes the claim of each replica that it loses. */
  | "anchored";

/** An object as the scheduler sees it. */
export interface Workload {
  readonly source: KubeObject;
  readonly key: string;
  readonly runsPods: boolean;
  readonly hasOrdinals: boolean;
  readonly mobility: Mobility;
  /** Undefined if it does not run a steady number of pods. */
  readonly pod: Pod | undefined;
  /** The pods that a whole copy runs at once. */
  readonly size: number;
  /** Whether Divide shares them out. */
  readonly divisible: boolean;
}

export const workloadOf = memoized((source: KubeObject): Workload => {
  const replicas = replicasOf(source);
  const size = replicas ?? (isJob(source) ? parallelismOf(source) : 1);
  const needs = podNeedsOf(source);
  const steady = replicas !== undefined || runsOnce(source);
  const isIndexed = valueAt(source, "spec", "completionMode") === "Indexed";
  return {
    source,
    key: keyOf(refOf(source)),
    runsPods: isWorkload(source),
    hasOrdinals: hasOrdinals(source),
    mobility: mobilityOf(source),
    pod: needs && steady ? podOf(needs, podSpecOf(source), source.metadata.namespace ?? "") : undefined,
    size,
    divisible: replicas !== undefined || (isJob(source) && !isIndexed && size > 1),
  };
});

export function completionsOf(job: KubeObject): number | undefined {
  const completions = valueAt(job, "spec", "completions");
  return typeof completions === "number" ? completions : undefined;
}

function parallelismOf(job: KubeObject): number {
  const parallelism = valueAt(job, "spec", "parallelism");
  return Math.min(typeof parallelism === "number" ? parallelism : 1, completionsOf(job) ?? Infinity);
}

const runsOnce = (source: KubeObject) => isJob(source) || groupKindOf(source) === "Pod";

function mobilityOf(source: KubeObject): Mobility {
  if (!isWorkload(source) || groupKindOf(source) === "DaemonSet.apps") return "plain";
  if (runsOnce(source)) return "once";
  if (!usesClaims(source)) return "free";
  const whenScaled = valueAt(source, "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled");
  return hasOrdinals(source) && whenScaled === "Delete" ? "anchored" : "claims";
}
