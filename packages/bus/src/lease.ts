/**
 * A named right that one replica holds at a time.
 *
 * No clocks are compared: a rival takes a lease whose revision it has itself seen stand still for the
 * whole term. A holder that was frozen learns of it at its next renewal, and until then relies on the
 * preconditions of its writes.
 */
import type { KV } from "@nats-io/kv";
import { pause } from "@skerry/kube";
import { isLostRace } from "./streams.ts";

const TERM_MS = 5000;
const RENEW_MS = 1000;
const POLL_MS = 250;

export class Lease {
  readonly #bucket: KV;
  readonly #name: string;
  readonly #holder: string;
  #revision = 0;

  constructor(bucket: KV, name: string, holder: string) {
    this.#bucket = bucket;
    this.#name = name;
    this.#holder = holder;
  }

  async acquire(signal: AbortSignal): Promise<void> {
    let seen = { revision: -1, at: 0 };
    for (;;) {
      const entry = await this.#bucket.get(this.#name);
      const revision = entry?.revision ?? 0;
      if (revision !== seen.revision) seen = { revision, at: performance.now() };

      const holder = entry?.string() ?? "";
      const open = holder === "" || holder === this.#holder || performance.now() - seen.at > TERM_MS;
      if (open && (await this.#write(this.#holder, revision))) return;
      await pause(POLL_MS, signal);
    }
  }

  /** Renews until the signal aborts. Rejects when the lease is lost. */
  async keep(signal: AbortSignal): Promise<never> {
    for (;;) {
      await pause(RENEW_MS, signal);
      if (!(await this.#write(this.#holder, this.#revision))) {
        throw new Error(`another replica has taken over as ${this.#name}`);
      }
    }
  }

  /** Spares the successor its wait. */
  async release(): Promise<void> {
    await this.#write("", this.#revision);
  }

  async #write(holder: string, previousSeq: number): Promise<boolean> {
    try {
      this.#revision = await this.#bucket.put(this.#name, holder, { previousSeq });
      return true;
    } catch (error) {
      if (isLostRace(error)) return false;
      throw error;
    }
  }
}
