/**
 * Hands keys to a reconciler, and alone owns the retries.
 *
 * Guarantees: a key is never reconciled twice at once, and one that is added while it is being
 * reconciled is reconciled again. Fresh changes go ahead of replay and of retries, without starving them,
 * and namespaces take turns.
 */
import { backoff, isConflict, messageOf } from "@skerry/kube";
import type { Logger } from "pino";
import { Lane } from "./lane.ts";
import type { QueueMetrics } from "./metrics.ts";
import type { Shares } from "./shares/shares.ts";
import { untilAborted } from "./tasks.ts";

const MAX_BACKOFF_MS = 15_000;
/** A timer that is set for longer fires at once. */
const MAX_WAIT_MS = 2 ** 31 - 1;
const OUT_OF_TOUCH_MS = 250;
/** Under a flood of fresh changes, one key in so many is still a replay or a retry. */
const REPLAY_EVERY = 16;
/** Each call in flight lengthens the server's own queue, in which a fresh change cannot go ahead. */
const MAX_ACTIVE_REPLAYS = 8;
/** A replay that takes longer is waiting for something else, such as a dead webhook, and no longer counts. */
const STUCK_MS = 2000;

/** Nothing: done until the key is added again. A throw is a failure; the others are not. */
export type Result = void | { readonly kind: "wait"; readonly ms: number } | { readonly kind: "retry" };

export type Reconciler = (key: string, signal: AbortSignal) => Promise<Result>;

export interface QueueOptions {
  readonly concurrency: number;
  readonly log: Logger;
  readonly metrics: QueueMetrics;
  readonly share?: { readonly shares: Shares; readonly unitOf: (key: string) => string } | undefined;
}

export class WorkQueue {
  readonly #options: QueueOptions;
  readonly #fresh = new Lane();
  readonly #replay = new Lane();
  readonly #active = new Map<string, Promise<void>>();
  readonly #activeReplays = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #work: { reconcile: Reconciler; signal: AbortSignal } | undefined;
  #pumping = false;
  #freshInARow = 0;

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  add(key: string): void {
    if (!this.#isOurs(key)) return;
    this.#replay.delete(key);
    this.#fresh.add(key);
    this.#pumpSoon();
  }

  replay(keys: Iterable<string>): void {
    for (const key of keys) if (!this.#fresh.has(key) && this.#isOurs(key)) this.#replay.add(key);
    this.#pumpSoon();
  }

  /** Works until the signal aborts, and then waits for what is under way. */
  run(reconcile: Reconciler, signal: AbortSignal): Promise<void> {
    return this.#options.metrics.during(async () => {
      this.#work = { reconcile, signal };
      this.#pumpSoon();
      await untilAborted(signal);
      await Promise.all(this.#active.values());
      for (const timer of this.#timers.values()) clearTimeout(timer);
    });
  }

  // Deferring lets a burst of messages arrive first, and keeps a long replay from starving I/O.
  #pumpSoon(): void {
    if (this.#pumping) return;
    this.#pumping = true;
    setImmediate(() => {
      this.#pumping = false;
      this.#pump();
    });
  }

  #pump(): void {
    const work = this.#work;
    if (!work || work.signal.aborted) return;
    while (this.#active.size < this.#options.concurrency) {
      const key = this.#next();
      if (key === undefined) break;
      const attempt = this.#attempt(key, work.reconcile, work.signal).finally(() => {
        this.#active.delete(key);
        this.#makeRoom(key);
      });
      this.#active.set(key, attempt);
    }
    this.#options.metrics.depth(this.#fresh.size + this.#replay.size);
  }

  #next(): string | undefined {
    const isBusy = (key: string) => this.#active.has(key);
    const fresh = this.#freshInARow + 1 < REPLAY_EVERY ? this.#fresh.take(isBusy) : undefined;
    this.#freshInARow = fresh === undefined ? 0 : this.#freshInARow + 1;
    return fresh ?? this.#nextReplay(isBusy) ?? this.#fresh.take(isBusy);
  }

  #nextReplay(isBusy: (key: string) => boolean): string | undefined {
    const key = this.#activeReplays.size < MAX_ACTIVE_REPLAYS ? this.#replay.take(isBusy) : undefined;
    if (key === undefined) return undefined;
    const timer = setTimeout(() => this.#makeRoom(key), STUCK_MS);
    this.#activeReplays.set(key, timer);
    return key;
  }

  #makeRoom(key: string): void {
    clearTimeout(this.#activeReplays.get(key));
    this.#activeReplays.delete(key);
    this.#pumpSoon();
  }

  #isOurs(key: string): boolean {
    const { share } = this.#options;
    if (!share || share.shares.owns(share.unitOf(key))) return true;
    this.#failures.delete(key);
    return false;
  }

  async #guarded(key: string, work: () => Promise<Result>): Promise<Result> {
    const { share } = this.#options;
    if (!share) return work();
    if (!this.#isOurs(key)) return;
    if (!share.shares.isCurrent) return { kind: "wait", ms: OUT_OF_TOUCH_MS };
    return share.shares.during(share.unitOf(key), work);
  }

  async #attempt(key: string, reconcile: Reconciler, signal: AbortSignal): Promise<void> {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    const began = performance.now();
    const failures = (this.#failures.get(key) ?? 0) + 1;

    const result = await this.#guarded(key, () => reconcile(key, signal)).catch((error: unknown) => {
      // A lost race is routine: the newer object is already on its way here.
      if (!signal.aborted)
        this.#options.log[isConflict(error) ? "debug" : "warn"]({ key, failures }, messageOf(error));
      return { kind: "failed" } as const;
    });
    if (signal.aborted) return;
    this.#options.metrics.reconciled(result?.kind ?? "done", (performance.now() - began) / 1000);

    if (result && result.kind !== "wait") this.#failures.set(key, failures);
    else this.#failures.delete(key);
    if (!result) return;
    const ms = result.kind === "wait" ? Math.min(result.ms, MAX_WAIT_MS) : backoff(failures, MAX_BACKOFF_MS);
    this.#timers.set(
      key,
      setTimeout(() => this.replay([key]), ms),
    );
  }
}
