/** Structured concurrency: no task outlives the call that started it. */
import { once } from "node:events";
import { backoff, childOf, messageOf, pause, UserError } from "@skerry/kube";
import type { Logger } from "pino";

export type Task = (signal: AbortSignal) => Promise<unknown>;

const MAX_BACKOFF_MS = 2000;
/** A task that ran this long has recovered, and its next failure is news. */
const RECOVERED_MS = 15_000;

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}

/**
 * A child that also aborts when its time is up. Its owner aborts it when done, which stops the timer.
 * On Node 20, an `AbortSignal.timeout` that only `AbortSignal.any` holds is collected, and never fires.
 */
export function timedChildOf(parent: AbortSignal, ms: number, reason?: Error): AbortController {
  const child = childOf(parent);
  if (child.signal.aborted) return child;
  const timer = setTimeout(() => child.abort(reason), ms);
  child.signal.addEventListener("abort", () => clearTimeout(timer), { once: true });
  return child;
}

/** Runs tasks until the first one ends, stops the others, waits for them, and ends as the first did. */
export async function together(signal: AbortSignal, ...tasks: readonly Task[]): Promise<void> {
  const scope = childOf(signal);
  const running = tasks.map(async (task) => task(scope.signal));
  try {
    await Promise.race(running);
  } finally {
    scope.abort();
    await Promise.allSettled(running);
  }
}

/** Runs a task again whenever it ends, until the signal aborts. A cause that repeats is logged once. */
export async function keepRunning(task: Task, log: Logger, signal: AbortSignal): Promise<void> {
  let failures = 0;
  let reported: string | undefined;
  while (!signal.aborted) {
    const began = performance.now();
    try {
      await together(signal, task);
    } catch (error) {
      if (signal.aborted) return;
      if (performance.now() - began > RECOVERED_MS) [failures, reported] = [0, undefined];
      if (messageOf(error) !== reported) {
        log.error({ nextStep: error instanceof UserError ? error.nextStep : undefined }, messageOf(error));
      }
      reported = messageOf(error);
    }
    await pause(backoff(++failures, MAX_BACKOFF_MS), signal).catch(() => undefined);
  }
}

/** Like `Promise.all`, but fails only when all have ended, so that a retry overtakes none of them. */
export async function allOf(work: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
