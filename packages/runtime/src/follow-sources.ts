import type { Context } from "./service.ts";
import type { WorkQueue } from "./work-queue.ts";

/** Queues a source when it changes, and all of them now and when the fleet or the share does. Returns the latter. */
export function followSources({ view, shares }: Context, queue: WorkQueue, signal: AbortSignal): () => void {
  const replay = () => view.trusted && queue.replay(view.sourceKeys());
  view.sourceChanges.listen((key) => view.trusted && queue.add(key), signal);
  view.fleetChanges.listen(replay, signal);
  shares.changes.listen(replay, signal);
  replay();
  return replay;
}
