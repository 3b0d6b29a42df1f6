import type { Sample } from "./sum-pods.ts";

/** Three times the longest interval at which metrics-server is commonly run. */
export const STALE_MS = 180_000;

/** Notices samples that have stopped changing. Their times are never compared with this machine's clock. */
export class Freshness {
  #seen = new Map<string, { readonly timestamp: number; readonly since: number }>();

  /** The samples that are new, or were so recently. */
  sift(samples: ReadonlyMap<string, Sample>, now: number): Map<string, Sample> {
    this.#seen = new Map(
      [...samples].map(([pod, { timestamp }]) => {
        const before = this.#seen.get(pod);
        return [pod, before?.timestamp === timestamp ? before : { timestamp, since: now }];
      }),
    );
    return new Map([...samples].filter(([pod]) => now - (this.#seen.get(pod)?.since ?? now) < STALE_MS));
  }
}
