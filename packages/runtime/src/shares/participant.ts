import type { Register } from "@skerry/bus";
import { childOf } from "@skerry/kube";
import { Bell } from "../bell.ts";
import { type Ledger, ledgerOf, nextLedger } from "./ledger.ts";
import type { Shares } from "./shares.ts";

/** A replica whose beat has stood still for this long is gone. */
const TERM_MS = 5000;
const BEAT_MS = 1000;
/** While a unit is on its way here. */
const EAGER_MS = 250;
const LATE_MS = 1500;
/** While another's beat is late. It must read the ledger and write it between two writes of this replica. */
const YIELD_MS = 2000;

export interface Part {
  readonly register: Register;
  readonly me: string;
  readonly shares: Shares;
  readonly units: () => readonly string[];
}

/** Keeps one replica in the ledger of its service, and its shares as the ledger has them. */
export class Participant {
  readonly #part: Part;
  readonly #bell = new Bell();
  readonly #silences = new Map<string, { beat: number; ms: number }>();
  #stored: { revision: number; ledger: Ledger } | undefined;
  #lookedAt = performance.now();

  constructor(part: Part) {
    this.#part = part;
  }

  /** The units may have changed. */
  wake(): void {
    this.#bell.ring();
  }

  /** Rejects if another replica has taken a unit that this one holds. */
  async run(signal: AbortSignal): Promise<never> {
    const { me, shares } = this.#part;
    const scope = childOf(signal);
    shares.idle.listen(() => this.wake(), scope.signal);
    try {
      for (;;) {
        const began = performance.now();
        shares.shed();
        const { beats, units } = await this.#write(() => this.#silent());
        const due = Object.entries(units).filter(([, { to }]) => to === me);
        const mine = new Set(due.flatMap(([unit, { at }]) => (at === me ? [unit] : [])));
        // The beat goes on while new units are being read.
        shares
          .accept(mine, Object.keys(beats).length > 1, began + TERM_MS)
          .catch((error: unknown) => scope.abort(error));
        await this.#bell.wait(this.#restMs(mine.size < due.length), scope.signal).catch((error: unknown) => {
          throw scope.signal.reason ?? error;
        });
      }
    } finally {
      scope.abort();
    }
  }

  /** Spares the others their wait. To be called when all work has ended. */
  async leave(): Promise<void> {
    await this.#write(() => new Set([this.#part.me]));
  }

  #restMs(awaitsUnit: boolean): number {
    const silence = Math.max(0, ...[...this.#silences.values()].map(({ ms }) => ms));
    if (silence > LATE_MS) return Math.min(YIELD_MS, Math.max(0, TERM_MS - silence));
    return awaitsUnit ? EAGER_MS : BEAT_MS;
  }

  /** A replica that is alone finds its own last write there, and never has to read. */
  async #write(gone: () => ReadonlySet<string>): Promise<Ledger> {
    const { register, me, shares, units } = this.#part;
    if (shares.hasPeers) this.#stored = undefined;
    for (; ; this.#stored = undefined) {
      const { ledger, revision } = (this.#stored ??= await this.#read());
      const working = shares.held();
      const lost = [...working].find((unit) => ledger.units[unit]?.at !== me);
      if (lost !== undefined) throw new Error(`another replica has taken over ${lost}`);

      const next = nextLedger(ledger, { me, gone: gone(), units: units(), working });
      const written = await register.write(JSON.stringify(next), revision);
      if (written === undefined) continue;
      this.#stored = { revision: written, ledger: next };
      return next;
    }
  }

  async #read() {
    const { revision, text } = await this.#part.register.read();
    return { revision, ledger: ledgerOf(text) };
  }

  /** A stall of this process, or of the broker, is not held against the others. */
  #silent(): Set<string> {
    const elapsed = Math.min(performance.now() - this.#lookedAt, 2 * BEAT_MS);
    this.#lookedAt = performance.now();
    const before = new Map(this.#silences);
    this.#silences.clear();
    for (const [id, beat] of Object.entries(this.#stored?.ledger.beats ?? {})) {
      const last = before.get(id);
      if (id !== this.#part.me)
        this.#silences.set(id, { beat, ms: last?.beat === beat ? last.ms + elapsed : 0 });
    }
    return new Set([...this.#silences].flatMap(([id, { ms }]) => (ms > TERM_MS ? [id] : [])));
  }
}
