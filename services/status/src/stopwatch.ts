import { partitionOfKey } from "@skerry/bus";
import { editionOf } from "@skerry/interpret";
import type { Context } from "@skerry/runtime";
import type { Assessment } from "./assess.ts";

const TAKEN = new Set(["Applied", "Progressing", "Ready", "Complete"]);

/** Times each edit, by one clock, from when it is first seen until the members have answered for it. */
export class Stopwatch {
  readonly #observe: (seconds: number) => void;
  readonly #now: () => number;
  readonly #editions = new Map<string, string>();
  readonly #since = new Map<string, number>();

  constructor(observe: (seconds: number) => void, now: () => number = () => performance.now()) {
    this.#observe = observe;
    this.#now = now;
  }

  /** @param isLive False for what was there already, and may have been for years. */
  saw(key: string, edition: string | undefined, isLive: boolean): void {
    if (edition === undefined) this.#since.delete(key);
    // Edits that overtake one another arrive together, and the first has waited longest.
    else if (isLive && edition !== this.#editions.get(key) && !this.#since.has(key))
      this.#since.set(key, this.#now());
    if (edition === undefined) this.#editions.delete(key);
    else this.#editions.set(key, edition);
  }

  /** An edit that no member took, as of a frozen object, is not counted. */
  heard(key: string, copies: readonly Pick<Assessment, "state" | "settled">[]): void {
    const since = this.#since.get(key);
    if (since === undefined || copies.some(({ settled }) => !settled)) return;
    this.#since.delete(key);
    if (copies.some(({ state }) => TAKEN.has(state))) this.#observe((this.#now() - since) / 1000);
  }
}

export function timeEdits({ view, metrics, shares }: Context, signal: AbortSignal): Stopwatch {
  const stopwatch = new Stopwatch((seconds) => metrics.propagation.observe(seconds));
  const look = (key: string, isLive: boolean) => {
    const reading = view.reading(key);
    stopwatch.saw(key, reading && editionOf(reading, {}, undefined), isLive);
  };
  for (const key of view.sourceKeys()) look(key, false);
  view.sourceChanges.listen(
    (key) => look(key, view.trusted !== undefined && shares.owns(partitionOfKey(key))),
    signal,
  );
  return stopwatch;
}
