import type { Copy, Outcome } from "@skerry/bus";

/**
 * What has become of a copy that may not be written to. It is compared with the last that Skerry
 * applied, or if that is forgotten, with how it was first seen.
 */
export function reviewSuspended(
  stored: Outcome | undefined,
  copy: Copy | undefined,
  hub: string,
): Extract<Outcome, { state: "Suspended" }> {
  const ours = copy?.marks?.hub === hub && !copy.deleting ? copy : undefined;
  const before = stored?.state === "Applied" || stored?.state === "Suspended" ? stored : undefined;
  const owned = before?.owned ?? ours?.owned;
  const answer = { state: "Suspended", digest: "", owned } as const;
  if (owned === undefined || ours?.owned === owned) return answer;
  return {
    ...answer,
    drift: ours ? "the copy was edited in the member" : "the copy was deleted in the member",
  };
}
