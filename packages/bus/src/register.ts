import type { KV } from "@nats-io/kv";
import type { NatsConnection } from "@nats-io/transport-node";
import { messageOf } from "@skerry/kube";
import { insist } from "./insist.ts";
import { isLostRace, whyNotStored } from "./streams.ts";

/** One text that several processes change, each by compare-and-set. */
export class Register {
  readonly #nats: NatsConnection;
  readonly #bucket: KV;
  readonly #name: string;

  constructor(nats: NatsConnection, bucket: KV, name: string) {
    this.#nats = nats;
    this.#bucket = bucket;
    this.#name = name;
  }

  /** Revision 0 if it was never written. */
  async read(): Promise<{ revision: number; text: string }> {
    const entry = await insist(this.#nats, () => this.#bucket.get(this.#name)).catch((cause: unknown) => {
      throw new Error(`reading the ledger of ${this.#name} from NATS: ${messageOf(cause)}`, { cause });
    });
    return { revision: entry?.revision ?? 0, text: entry?.string() ?? "" };
  }

  /** The new revision, or undefined if somebody has written since the given one. */
  async write(text: string, previousSeq: number): Promise<number | undefined> {
    try {
      return await this.#bucket.put(this.#name, text, { previousSeq });
    } catch (cause) {
      if (isLostRace(cause)) return undefined;
      throw new Error(`writing the ledger of ${this.#name} to NATS: ${whyNotStored(cause)}`, { cause });
    }
  }
}
