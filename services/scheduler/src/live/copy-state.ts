/** What the scheduler reads in the status of a copy. */
import type { Attempt } from "@skerry/api";
import type { Apply, Copy, Outcome } from "@skerry/bus";
import { conditionIn, countIn, holdsIn, type Reading } from "@skerry/interpret";
import { groupKindOf, isRecord, type KubeObject, valueAt } from "@skerry/kube";

/** A larger status is not kept in the Placement. */
const MAX_STATUS_BYTES = 8192;

export const healthOf = (
  { type, object }: Reading,
  { status, generation }: Copy,
  replicas: number | undefined,
) => type.healthOf?.({ status, generation, replicas }, object);

/**
 * How much of its share the copy serves: its available replicas, or for a kind that has none, 1 if it
 * does its work and 0 if not yet. `order` is the one that the copy was made from.
 */
export function readyOf(
  reading: Reading,
  copy: Copy,
  share: number | undefined,
  outcome: Outcome | undefined,
  order: Apply,
): number {
  const autoscaled = outcome?.state === "Applied" && outcome.autoscaled;
  const cut = cutIn(order, outcome);
  const replicas = (autoscaled ? outcome.replicas : cut?.sent) ?? share;
  const health = healthOf(reading, copy, replicas);
  if (reading.replicas === undefined)
    return Number(reading.runsOnce || (health?.state ?? "Ready") === "Ready");
  // The member's autoscaler may never ask for as many as the share.
  if (autoscaled && health?.state === "Ready") return Infinity;
  const available = health?.available ?? 0;
  // No more will come than were sent. A copy that is to run nothing is no replacement, though.
  return cut && cut.sent > 0 && available >= cut.sent ? Math.max(available, cut.share) : available;
}

export const ceilingOf = (order: Apply, outcome: Outcome | undefined): number =>
  cutIn(order, outcome)?.sent ?? Infinity;

/**
 * Where an override has made the count smaller than the share that it was rendered for. The outcome's
 * count would not do: it is not stored again when the share changes and the content does not.
 */
function cutIn({ content, replicasPath, basis: { replicas: share } }: Apply, outcome: Outcome | undefined) {
  if (outcome?.state === "Applied" && outcome.autoscaled) return undefined;
  const sent = replicasPath && "manifest" in content ? valueAt(content.manifest, ...replicasPath) : undefined;
  return typeof sent === "number" && share !== undefined && sent < share ? { sent, share } : undefined;
}

/** `copy` is the last that was seen of this run, and may be gone by now. */
export function attemptOf(
  reading: Reading,
  run: string,
  copy: Copy | undefined,
  outcome: Outcome | undefined,
): Omit<Attempt, "name"> | undefined {
  const ours = copy?.marks?.run === run ? copy : undefined;
  const state = ours && healthOf(reading, ours, undefined)?.state;
  // A pod that is deleted while it runs ends as Failed, which is the truth too.
  if (ours && (state === "Complete" || state === "Failed")) {
    const { status } = ours;
    return isRecord(status) && JSON.stringify(status).length <= MAX_STATUS_BYTES
      ? { state, status }
      : { state };
  }
  if (outcome?.run === run && outcome.state === "Gone") return { state: "Lost" };
  return ours || outcome?.run === run ? { state: "Started" } : undefined;
}

/** A Job or a Pod that will ask for no more room than it has. */
export function isPastStarting(source: KubeObject, { status }: Copy): boolean {
  if (groupKindOf(source) === "Pod") return holdsIn(status, "PodScheduled");
  return (
    countIn(status, "succeeded") > 0 ||
    ["Complete", "Failed", "Suspended"].some((type) => holdsIn(status, type))
  );
}

export const isRefusedByQuota = ({ status }: Copy): boolean =>
  holdsIn(status, "ReplicaFailure") &&
  /(exceeded|failed) quota/.test(conditionIn(status, "ReplicaFailure")?.message ?? "");
