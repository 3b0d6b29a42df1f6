/**
 * The units that this replica has of one service.
 *
 * Guarantees: work on a unit begins only after its keepers are ready, and the unit is given up only after that
 * work has ended. A replica that was frozen begins no work until it has heard from the ledger again. What it
 * had begun relies on the preconditions of its writes.
 */
import { Changes, type Keeper, type Share } from "@skerry/bus";
import { childOf } from "@skerry/kube";
import { type Task, untilAborted } from "../tasks.ts";

interface Unit {
  isReady: boolean;
  isLeaving: boolean;
  /** Work and preparations under way. */
  busy: number;
}

export class Shares implements Share {
  /** Units have become this replica's to work on, or have ceased to be, or `hasPeers` has changed. */
  readonly changes = new Changes<[]>();
  /** There is news for the ledger. */
  readonly idle = new Changes<[]>();
  readonly #units = new Map<string, Unit>();
  readonly #keepers = new Set<Keeper>();
  #hasPeers = false;
  #goodUntil = 0;

  get hasPeers(): boolean {
    return this.#hasPeers;
  }

  /** False once another replica may have taken this one for dead. */
  get isCurrent(): boolean {
    return performance.now() < this.#goodUntil;
  }

  /** With those that are being given up. */
  held(): Set<string> {
    return new Set(this.#units.keys());
  }

  owns(name: string): boolean {
    const unit = this.#units.get(name);
    return unit !== undefined && unit.isReady && !unit.isLeaving;
  }

  /** Keeps the unit from being given up until the work has ended. */
  async during<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const unit = this.#units.get(name);
    if (unit) unit.busy++;
    try {
      return await work();
    } finally {
      if (unit && --unit.busy === 0 && unit.isLeaving) this.idle.tell();
    }
  }

  /** Runs the task whenever this replica has the unit. It ends with the signal, or when the task ends by itself. */
  async whileOwning(name: string, task: Task, signal: AbortSignal): Promise<void> {
    const until = (owned: boolean) => {
      const scope = childOf(signal);
      const look = () => this.owns(name) === owned && scope.abort();
      this.changes.listen(look, scope.signal);
      look();
      return scope;
    };
    while (!signal.aborted) {
      await untilAborted(until(true).signal);
      const turn = until(false);
      try {
        if (!turn.signal.aborted) await this.during(name, () => task(turn.signal));
        if (!turn.signal.aborted) return;
      } catch (error) {
        if (!turn.signal.aborted) throw error;
      } finally {
        turn.abort();
      }
    }
  }

  async follow(keeper: Keeper, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const own: Keeper = {
      ...keeper,
      gain: (units) =>
        keeper.gain(units).catch((error: unknown) => {
          if (!signal.aborted) throw error;
        }),
    };
    this.#keepers.add(own);
    signal.addEventListener("abort", () => this.#keepers.delete(own), { once: true });
    await this.#prepare(this.held(), [own]);
  }

  /** Lets go of the units that are leaving and idle. To be called before the ledger is told what is held. */
  shed(): void {
    const done = [...this.#units].flatMap(([name, { isLeaving, busy }]) =>
      isLeaving && busy === 0 ? [name] : [],
    );
    for (const name of done) this.#units.delete(name);
    if (done.length > 0) for (const keeper of this.#keepers) keeper.lose(new Set(done));
  }

  /**
   * Takes in what the ledger now says. Resolves when the units that are new can be worked on.
   * @param mine Those that this replica holds and is to keep.
   */
  async accept(mine: ReadonlySet<string>, hasPeers: boolean, goodUntil: number): Promise<void> {
    let isNews = hasPeers !== this.#hasPeers;
    [this.#hasPeers, this.#goodUntil] = [hasPeers, goodUntil];
    for (const [name, unit] of this.#units) {
      // One that has begun to leave goes all the way, and may then be gained afresh.
      if (mine.has(name) || unit.isLeaving) continue;
      isNews = unit.isLeaving = true;
      if (unit.busy === 0) this.idle.tell();
    }
    if (isNews) this.changes.tell();

    const gained = new Map(
      [...mine]
        .filter((name) => !this.#units.has(name))
        .map((name): [string, Unit] => [name, { isReady: false, isLeaving: false, busy: 0 }]),
    );
    if (gained.size === 0) return;
    for (const [name, unit] of gained) this.#units.set(name, unit);
    await this.#prepare(new Set(gained.keys()), [...this.#keepers]);
    for (const unit of gained.values()) unit.isReady = true;
    this.changes.tell();
  }

  async #prepare(names: ReadonlySet<string>, keepers: readonly Keeper[]): Promise<void> {
    if (names.size === 0) return;
    const ready = Promise.all(keepers.map((keeper) => keeper.gain(names)));
    await Promise.all([...names].map((name) => this.during(name, () => ready)));
  }
}
