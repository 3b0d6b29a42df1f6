import { unlessAborted } from "./unless-aborted.ts";

/** Work that concurrent callers share. One who gives up stops waiting, and does not end it for the others. */
export class SharedWork<Result> {
  readonly #running = new Map<string, Promise<Result>>();

  join(key: string, start: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    signal.throwIfAborted();
    const work = this.#running.get(key) ?? start().finally(() => this.#running.delete(key));
    this.#running.set(key, work);
    return unlessAborted(work, signal);
  }
}
