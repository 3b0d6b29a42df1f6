/** What the scheduler reads in the status of a copy. */
import { replicasOf } from "@skerry/api";
import type { Copy } from "@skerry/bus";
import { groupKindOf, type KubeObject, valueAt } from "@skerry/kube";
import * as z from "zod";

const Conditions = z
  .array(z.object({ type: z.string(), status: z.string(), message: z.string().default("") }))
  .catch([]);

const conditionIn = (copy: Copy, type: string) =>
  Conditions.parse(valueAt(copy.status, "conditions")).find(
    (entry) => entry.type === type && entry.status === "True",
  );

function countIn(copy: Copy, field: string): number {
  const count = valueAt(copy.status, field);
  return typeof count === "number" ? count : 0;
}

/** Its available replicas, or for a kind that has none, 1 if it does its work and 0 if not yet. */
export function readyOf(source: KubeObject, copy: Copy): number {
  const isCurrent = countIn(copy, "observedGeneration") >= (copy.generation ?? 0);
  if (replicasOf(source) !== undefined) return isCurrent ? countIn(copy, "availableReplicas") : 0;
  switch (groupKindOf(source)) {
    case "DaemonSet.apps":
      return Number(isCurrent && countIn(copy, "numberAvailable") >= countIn(copy, "desiredNumberScheduled"));
    case "Pod":
      return Number(
        conditionIn(copy, "Ready") !== undefined || valueAt(copy.status, "phase") === "Succeeded",
      );
    default:
      return 1;
  }
}

/** A Job or a Pod that will ask for no more room than it has. */
export function isPastStarting(source: KubeObject, copy: Copy): boolean {
  if (groupKindOf(source) === "Pod") return conditionIn(copy, "PodScheduled") !== undefined;
  return (
    countIn(copy, "succeeded") > 0 ||
    ["Complete", "Failed", "Suspended"].some((type) => conditionIn(copy, type))
  );
}

export const isRefusedByQuota = (copy: Copy): boolean =>
  /(exceeded|failed) quota/.test(conditionIn(copy, "ReplicaFailure")?.message ?? "");
