/** Keys that wait for other keys, each for a limited time. */
export class Waiters {
  readonly #wake: (key: string) => void;
  readonly #waiting = new Map<string, Set<string>>();
  readonly #waits = new Map<string, { occasion: string; since: number; for: readonly string[] }>();

  constructor(wake: (key: string) => void) {
    this.#wake = wake;
  }

  /**
   * Has `key` woken when one of `others` moves, and returns how many milliseconds it has waited.
   * The time starts afresh with each new occasion.
   */
  wait(key: string, occasion: string, others: readonly string[]): number {
    const earlier = this.#waits.get(key);
    const since = earlier?.occasion === occasion ? earlier.since : performance.now();
    this.end(key);
    this.#waits.set(key, { occasion, since, for: others });
    for (const other of others)
      this.#waiting.set(other, (this.#waiting.get(other) ?? new Set<string>()).add(key));
    return performance.now() - since;
  }

  end(key: string): void {
    for (const other of this.#waits.get(key)?.for ?? []) {
      const waiting = this.#waiting.get(other);
      if (waiting?.delete(key) && waiting.size === 0) this.#waiting.delete(other);
    }
    this.#waits.delete(key);
  }

  moved(key: string): void {
    for (const waiter of this.#waiting.get(key) ?? []) this.#wake(waiter);
  }
}
