import { once } from "node:events";

export interface TurnRules {
  readonly atOnce: number;
  /** A turn ends when its holder has shown no progress for this long. */
  readonly stallMs: number;
  /** And after this long in any case. */
  readonly longestMs: number;
}

/** Lets a few work at a time, in the order of asking. Nobody has to give a turn back for the rest to go on. */
export class Turns {
  readonly #rules: TurnRules;
  readonly #holders = new Map<object, { stall: NodeJS.Timeout; limit: NodeJS.Timeout }>();
  readonly #waiting = new Map<object, EventTarget>();

  constructor(rules: TurnRules) {
    this.#rules = rules;
  }

  /** Waits for a turn. From one who has it, this is the sign of progress. */
  async take(who: object, signal: AbortSignal): Promise<void> {
    if (this.#holders.get(who)?.stall.refresh()) return;
    const call = new EventTarget();
    const called = once(call, "turn", { signal });
    this.#waiting.set(who, call);
    this.#admit();
    await called.catch((error: unknown) => {
      this.leave(who);
      throw error;
    });
  }

  leave(who: object): void {
    const timers = this.#holders.get(who);
    clearTimeout(timers?.stall);
    clearTimeout(timers?.limit);
    this.#holders.delete(who);
    this.#waiting.delete(who);
    this.#admit();
  }

  #admit(): void {
    const { atOnce, stallMs, longestMs } = this.#rules;
    for (const [who, call] of this.#waiting) {
      if (this.#holders.size >= atOnce) return;
      const end = () => this.leave(who);
      this.#waiting.delete(who);
      this.#holders.set(who, { stall: setTimeout(end, stallMs), limit: setTimeout(end, longestMs) });
      call.dispatchEvent(new Event("turn"));
    }
  }
}
