import { hasOrdinals, isJob } from "@skerry/api";
import type { Reading } from "@skerry/interpret";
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
  readonly reading: Reading;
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

export const workloadOf = memoized((reading: Reading): Workload => {
  const { object: source, replicas, needs, podSpec, runsPods } = reading;
  const size = replicas ?? (isJob(source) ? parallelismOf(source) : 1);
  const steady = replicas !== undefined || cannotMove(reading);
  const isIndexed = valueAt(source, "spec", "completionMode") === "Indexed";
  return {
    source,
    reading,
    key: keyOf(refOf(source)),
    runsPods,
    hasOrdinals: hasOrdinals(source),
    mobility: mobilityOf(reading),
    pod: needs && steady ? podOf(needs, podSpec, source.metadata.namespace ?? "") : undefined,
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

const cannotMove = ({ object, runsOnce }: Reading) => runsOnce || groupKindOf(object) === "Pod";

function mobilityOf(reading: Reading): Mobility {
  const { object: source, runsPods, usesClaims } = reading;
  if (cannotMove(reading)) return "once";
  if (!runsPods || groupKindOf(source) === "DaemonSet.apps") return "plain";
  if (!usesClaims) return "free";
  const whenScaled = valueAt(source, "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled");
  return hasOrdinals(source) && whenScaled === "Delete" ? "anchored" : "claims";
}
