import type { Entry, EventLog } from "./log.ts";

/** The most events that one page looks at beyond those in memory. */
const MAX_FROM_BROKER = 20_000;
const FIRST_STRIDE = 500;

export interface Search {
  /** Only events of a lower sequence. */
  readonly before: number | undefined;
  readonly limit: number;
  readonly isWanted: (entry: Entry) => Promise<boolean>;
}

/**
 * The latest events that are wanted, latest first, and where the search is to go on if it has not reached the
 * first event. The broker reads only forwards, so the search steps back by growing strides.
 */
export async function historyOf(
  log: Pick<EventLog, "span" | "inMemory" | "between">,
  { before = Infinity, limit, isWanted }: Search,
  signal: AbortSignal,
): Promise<{ entries: Entry[]; before: number | undefined }> {
  const first = Math.max(1, (await log.span()).first.sequence);
  let to = Math.min(before - 1, log.inMemory.to);
  const lowest = Math.max(first, Math.min(to + 1, log.inMemory.from) - MAX_FROM_BROKER);
  const entries: Entry[] = [];

  for (let stride = FIRST_STRIDE; to >= lowest && entries.length <= limit; stride *= 4) {
    const from = Math.max(lowest, to - stride + 1);
    const found: Entry[] = [];
    for await (const entry of log.between(from, to, signal)) if (await isWanted(entry)) found.push(entry);
    entries.push(...found.slice(-limit - 1).reverse());
    to = from - 1;
  }
  if (entries.length > limit)
    return { entries: entries.slice(0, limit), before: entries[limit - 1]?.sequence };
  return { entries, before: to >= first ? to + 1 : undefined };
}
