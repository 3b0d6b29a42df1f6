import { nanos } from "@nats-io/transport-node";
import { EVENT_PREFIX, EVENT_STREAM } from "./events.ts";
import type { Link } from "./link.ts";
import { ensureStream } from "./streams.ts";

const DEFAULT_MAX_AGE_MS = 7 * 24 * 3600_000;
const MAX_EVENTS = 1_000_000;
/** The broker drops an event whose id it has seen this recently. It keeps those ids in memory. */
const DUPLICATE_WINDOW_MS = 120_000;

/** @param maxAgeMs If it is not given, a stream that exists keeps its own. */
export async function ensureEventStream(link: Link, maxAgeMs: number | undefined): Promise<void> {
  const keep = maxAgeMs ?? DEFAULT_MAX_AGE_MS;
  const limits = { max_age: nanos(keep), duplicate_window: nanos(Math.min(keep, DUPLICATE_WINDOW_MS)) };
  await ensureStream(link, {
    name: EVENT_STREAM,
    subjects: [`${EVENT_PREFIX}.>`],
    max_msgs: MAX_EVENTS,
    ...limits,
  });
  if (maxAgeMs === undefined) return;
  const { config } = await link.admin.streams.info(EVENT_STREAM);
  if (config.max_age !== limits.max_age) await link.admin.streams.update(EVENT_STREAM, limits);
}
