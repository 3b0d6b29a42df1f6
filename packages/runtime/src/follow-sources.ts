import { LRUCache } from "lru-cache";
import type { Context } from "./service.ts";
import type { WorkQueue } from "./work-queue.ts";

/** A change may come before the service can act on it, and should not then wait behind a replay of all. */
const RECENT_MS = 30_000;
const MAX_RECENT = 100;

/** Queues a source when it changes, and all of them now and when the fleet or the share does. Returns the latter. */
export function followSources({ view, shares }: Context, queue: WorkQueue, signal: AbortSignal): () => void {
  const recent = new LRUCache<string, true>({ max: MAX_RECENT, ttl: RECENT_MS, ttlResolution: 0 });
  const replay = () => {
    if (!view.trusted) return;
    queue.replay(view.sourceKeys());
    for (const key of recent.rkeys()) queue.add(key);
  };
  view.sourceChanges.listen((key) => {
    recent.set(key, true);
    if (view.trusted) queue.add(key);
  }, signal);
  view.fleetChanges.listen(replay, signal);
  shares.changes.listen(replay, signal);
  replay();
  return replay;
}
