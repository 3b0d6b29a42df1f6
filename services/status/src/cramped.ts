import type { PlacementSpec, Share } from "@skerry/api";
import { countIn } from "@skerry/interpret";
import { valueAt } from "@skerry/kube";
import type { Facts } from "./member-view.ts";

/** Of the replicas that were sent to a member without room, how many still have no node. */
export function crampedOf(
  { beyondRoom }: PlacementSpec,
  { name, replicas }: Share,
  { tally, seen }: Facts,
): number {
  const sent = beyondRoom?.find((entry) => entry.name === name)?.replicas ?? 0;
  if (sent === 0) return 0;

  const status = seen?.copy?.status;
  // A Job with a finished pod, or a Pod that a kubelet has taken, has found room.
  if (valueAt(status, "succeeded") || valueAt(status, "hostIP")) return 0;
  const started = Math.max(tally?.bound ?? 0, countIn(status, "readyReplicas"));
  if (replicas === undefined) return started > 0 ? 0 : sent;
  return Math.min(sent, Math.max(0, replicas - started));
}
