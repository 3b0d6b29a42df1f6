import { setMaxListeners } from "node:events";

export type Task = (signal: AbortSignal) => Promise<unknown>;

/**
 * Runs tasks side by side. The first failure aborts the rest, and is thrown only when all have ended, so
 * that nothing is still being started while the caller cleans up.
 */
export async function sideBySide(tasks: readonly Task[], signal: AbortSignal): Promise<void> {
  const failure = new AbortController();
  const shared = AbortSignal.any([signal, failure.signal]);
  setMaxListeners(0, shared);
  await Promise.all(tasks.map((task) => task(shared).catch((error: unknown) => failure.abort(error))));
  failure.signal.throwIfAborted();
}
