/** A link that died without a word looks just like a slow server, and is far more common than one this slow. */
const USUAL_MS = 20_000;
/** An API server gives up on a request after 60 s, and says so. */
export const UTMOST_MS = 70_000;
/** Long enough for a back-off and a slow dry run. An answer does not end it: the dry run's, or a first page's, proves nothing. */
const REMEMBERED_MS = 120_000;

/**
 * How long a server may say nothing, for a caller that tries again after a failure. A request that met
 * silence gets all the time it could need when it is made again.
 */
export class Patience {
  /** Oldest first. */
  readonly #ranOutAt = new Map<string, number>();

  for(request: string, now = performance.now()): number {
    for (const [old, at] of this.#ranOutAt) {
      if (now - at < REMEMBERED_MS) break;
      this.#ranOutAt.delete(old);
    }
    return this.#ranOutAt.has(request) ? UTMOST_MS : USUAL_MS;
  }

  ranOut(request: string, now = performance.now()): void {
    this.#ranOutAt.delete(request);
    this.#ranOutAt.set(request, now);
  }
}
