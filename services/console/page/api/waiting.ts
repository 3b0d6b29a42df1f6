/** Ends early, and without an error, if the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), ms);
  await until(AbortSignal.any([signal, over.signal]));
  clearTimeout(timer);
}

export async function untilVisible(signal: AbortSignal): Promise<void> {
  if (!document.hidden) return;
  const shown = new AbortController();
  const either = AbortSignal.any([signal, shown.signal]);
  document.addEventListener("visibilitychange", () => shown.abort(), { signal: either });
  await until(either);
}

/** From half a second to five, and spread, so that pages do not all come back to a server at once. */
export const backoffMs = (failures: number): number =>
  Math.round(Math.min(500 * 2 ** failures, 5000) * (0.75 + Math.random() / 4));

const until = (signal: AbortSignal) =>
  new Promise<void>((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener("abort", () => resolve(), { once: true });
  });
