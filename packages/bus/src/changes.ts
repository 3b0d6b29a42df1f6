/** Tells listeners that something changed, each for as long as its signal lives. */
export class Changes<Change extends readonly unknown[]> {
  readonly #listeners = new Set<(...change: Change) => void>();

  listen(listener: (...change: Change) => void, signal: AbortSignal): void {
    if (signal.aborted) return;
    this.#listeners.add(listener);
    signal.addEventListener("abort", () => this.#listeners.delete(listener), { once: true });
  }

  tell(...change: Change): void {
    for (const listener of this.#listeners) listener(...change);
  }
}
