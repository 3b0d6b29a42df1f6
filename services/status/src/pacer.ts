/** How long an answer may be outstanding before the status says so. */
const PATIENCE_MS = 30_000;
/** The least time between two writes for one object, unless the second is the last. */
const SPACING_MS = 1000;
/** The same for a Placement in which only the members' own statuses have changed. */
const DETAIL_SPACING_MS = 10_000;

export type Phase =
  /** Somebody has yet to answer. After a restart that is everybody, and nothing has changed. */
  | "unsettled"
  /** It is true, and more is about to follow. */
  | "moving"
  | "final";

/** Keeps hub writes few, by holding back a status that is about to be replaced. */
export class Pacer {
  readonly #now: () => number;
  readonly #unsettledSince = new Map<string, number>();
  readonly #writtenAt = new Map<string, number>();
  readonly #detailedAt = new Map<string, number>();

  constructor(now: () => number = () => performance.now()) {
    this.#now = now;
  }

  /** How many milliseconds a status in this phase has yet to wait. */
  delay(key: string, phase: Phase): number {
    const now = this.#now();
    if (phase !== "unsettled") this.#unsettledSince.delete(key);
    else if (!this.#unsettledSince.has(key)) this.#unsettledSince.set(key, now);
    if (phase === "final") return 0;

    const patientUntil = (this.#unsettledSince.get(key) ?? -Infinity) + PATIENCE_MS;
    const spacedUntil = (this.#writtenAt.get(key) ?? -Infinity) + SPACING_MS;
    return Math.max(0, patientUntil - now, spacedUntil - now);
  }

  /** How much longer a change of the members' own statuses, and of nothing else, has to wait. */
  detailDelay(key: string): number {
    return Math.max(0, (this.#detailedAt.get(key) ?? -Infinity) + DETAIL_SPACING_MS - this.#now());
  }

  wrote(key: string): void {
    this.#writtenAt.set(key, this.#now());
  }

  /** One late detail may follow a final status without the long wait. */
  wroteDetails(key: string, phase: Phase): void {
    if (phase === "final") this.#detailedAt.delete(key);
    else this.#detailedAt.set(key, this.#now());
  }

  forget(key: string): void {
    this.#unsettledSince.delete(key);
    this.#writtenAt.delete(key);
    this.#detailedAt.delete(key);
  }
}
