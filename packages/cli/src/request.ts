import type { Placement } from "@skerry/api";
import { hasCode, type Kube, refOf } from "@skerry/kube";

const BATCH = 16;

/** Leaves a request for the scheduler on each Placement. One that has gone meanwhile needs none. */
export async function leaveRequests(
  hub: Kube,
  placements: readonly Placement[],
  annotationsOf: (placement: Placement) => Record<string, string | undefined>,
  signal: AbortSignal,
): Promise<void> {
  for (let start = 0; start < placements.length; start += BATCH) {
    const batch = placements.slice(start, start + BATCH).map((placement) =>
      hub
        .patch(refOf(placement), { metadata: { annotations: annotationsOf(placement) } }, signal)
        .catch((error: unknown) => {
          if (!hasCode(error, 404)) throw error;
        }),
    );
    await Promise.all(batch);
  }
}
