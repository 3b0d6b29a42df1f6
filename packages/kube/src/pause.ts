import { setTimeout } from "node:timers/promises";

/** Waits, and rejects when the signal aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  setTimeout(ms, undefined, { signal });

/** How long to wait after a number of failures in a row. Jitter keeps many waiters from returning at once. */
export function backoff(failures: number, limitMs: number, random: () => number = Math.random): number {
  const ceiling = Math.min(limitMs, 100 * 2 ** (failures - 1));
  return ceiling * (0.75 + random() / 4);
}
