import type { Placement, PlacementStatus } from "@skerry/api";
import { sameJson } from "@skerry/kube";
import type { Assessment } from "./assess.ts";
import type { Phase } from "./pacer.ts";

/** `details`: nothing but the members' own statuses. */
type Change = "none" | "details" | "states";

export function changeOf(before: PlacementStatus | undefined, after: PlacementStatus): Change {
  const outline = (status: PlacementStatus | undefined) => ({
    ...status,
    clusters: status?.clusters?.map(({ name, state, message }) => [name, state, message]),
  });
  return sameJson(before, after) ? "none" : sameJson(outline(before), outline(after)) ? "details" : "states";
}

export function phaseOf(placement: Placement, members: readonly Assessment[], change: Change): Phase {
  if (members.some(({ settled }) => !settled)) return "unsettled";
  if (placement.metadata.deletionTimestamp && members.length === 0) return "unsettled";
  const has = (state: Assessment["state"]) => members.some((member) => member.state === state);
  if (has("Progressing") || (has("Applied") && has("Ready"))) return "moving";
  // An operator may rewrite the status of a healthy copy all the time.
  return change === "states" ? "final" : "moving";
}
