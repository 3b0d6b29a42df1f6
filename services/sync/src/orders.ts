import { epochOf } from "@skerry/api";
import { type Desired, desiredKey, type Mirror, type Outcome, splitDesiredKey } from "@skerry/bus";

const STRAGGLER_MS = 30_000;

/**
 * The desired state of one member, by object, whoever produced it. An order from another epoch is void:
 * the hub may have been restored to undo that very deletion.
 */
export class Orders {
  readonly #mirror: Mirror<Desired>;
  readonly #joined: string;
  readonly #epoch: number;
  readonly #askedAt = new WeakMap<Desired, number>();
  readonly #arrivedAt = new WeakMap<Desired, number>();
  readonly #producers = new Set<string>();

  constructor(mirror: Mirror<Desired>, { joined, epoch }: { joined: string; epoch: number }) {
    this.#epoch = epoch;
    this.#mirror = mirror;
    this.#joined = joined;
  }

  /** Should two producers claim one object, the first by name has it, so that they do not take turns. */
  get(key: string): Desired | undefined {
    return [...this.#producers]
      .sort()
      .map((producer) => this.#mirror.get(desiredKey(producer, key)))
      .find((order) => order?.joined === this.#joined && epochOf(order.version) === this.#epoch);
  }

  /** There is something to do that has not been tried. */
  isNews(key: string, outcome: Outcome | undefined): boolean {
    const order = this.get(key);
    return order !== undefined && order.action !== "hold" && order.digest !== outcome?.digest;
  }

  /**
   * Whether an object is still being told what to do, and so will follow the namespace or CRD that holds
   * it. After the bus was wiped, its order may come a little later than the holder's.
   */
  willFollow(key: string, holder: Desired): boolean {
    const order = this.get(key);
    if (order) return order.action !== "hold";
    if (!this.#askedAt.has(holder)) this.#askedAt.set(holder, performance.now());
    return performance.now() - (this.#askedAt.get(holder) ?? 0) < STRAGGLER_MS;
  }

  /** By `performance.now()`, or 0 for one that was there at the start. */
  arrivalOf(order: Desired): number {
    return this.#arrivedAt.get(order) ?? 0;
  }

  keys(): string[] {
    return [...this.#mirror.keys()].map((key) => this.#note(key));
  }

  listen(changed: (key: string) => void, signal: AbortSignal): void {
    this.#mirror.changes.listen((key) => {
      const order = this.#mirror.get(key);
      if (order?.action === "delete") this.#arrivedAt.set(order, performance.now());
      changed(this.#note(key));
    }, signal);
  }

  #note(recordKey: string): string {
    const { producer, key } = splitDesiredKey(recordKey);
    this.#producers.add(producer);
    return key;
  }
}
