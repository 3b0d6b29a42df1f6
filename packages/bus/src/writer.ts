/**
 * The one writer of a topic, or of some of its partitions.
 *
 * Guarantees: writes to a key are stored in the order of the calls. Each is a compare-and-set against
 * the message that this writer last saw there, so a replica that was frozen fails instead of undoing
 * its successor's work. A deletion leaves a tombstone for the readers, which is cleared away later.
 *
 * Of each value it remembers only a memo, enough for the caller to tell whether a write is needed.
 */
import { encode, type Entry, isPart, partSubject } from "./record.ts";
import type { Line } from "./steward.ts";
import { whyNotStored } from "./streams.ts";
import { partitionIn, partitionOfKey, subjectOf } from "./subject.ts";
import type { Topic } from "./topic.ts";

/** Longer than any reader can lag and stay connected. */
const TOMBSTONE_MS = 120_000;
const HEADER_ALLOWANCE = 1024;

export interface Keeper {
  /** The partitions are not worked on until this resolves. */
  gain(partitions: ReadonlySet<string>): Promise<void>;
  lose(partitions: ReadonlySet<string>): void;
}

/** The partitions that one replica has. */
export interface Share {
  /** Resolves when the keeper has gained those that are held now. */
  follow(keeper: Keeper, signal: AbortSignal): Promise<void>;
}

export class Writer<Value, Memo> {
  readonly #line: Line;
  readonly #topic: Topic<Value>;
  readonly #memoOf: (value: Value) => Memo;
  readonly #fail: (error: Error) => void;
  readonly #memos = new Map<string, Memo>();
  // These are by subject, since a message that does not parse has one, and no key.
  readonly #sequences = new Map<string, number>();
  readonly #tombstones = new Map<string, number>();
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(line: Line, topic: Topic<Value>, memoOf: (value: Value) => Memo, fail: (error: Error) => void) {
    this.#line = line;
    this.#topic = topic;
    this.#memoOf = memoOf;
    this.#fail = fail;
  }

  get(key: string): Memo | undefined {
    return this.#memos.get(key);
  }

  keys(): string[] {
    return [...this.#memos.keys()];
  }

  /** @param after The value is stored only when this has succeeded, and keeps its place among the key's writes. */
  put(key: string, value: Value, after?: Promise<unknown>): Promise<void> {
    this.#memos.set(key, this.#memoOf(value));
    return this.#write({ key, value }, after);
  }

  async delete(key: string, after?: Promise<unknown>): Promise<void> {
    if (this.#memos.delete(key)) await this.#write({ key, value: undefined }, after);
  }

  /** Takes note of a message that was stored before this writer began. */
  recall(subject: string, sequence: number, entry: Entry<Value> | undefined): void {
    if (isPart(subject)) this.#sequences.set(subject, sequence);
    else this.#stored(subject, sequence, entry);
    if (entry?.value !== undefined) this.#memos.set(entry.key, this.#memoOf(entry.value));
    else if (entry) this.#memos.delete(entry.key);
  }

  /** Another writer has these now, so what is known of them would soon be wrong. */
  forget(partitions: ReadonlySet<string>): void {
    for (const key of this.#memos.keys()) if (partitions.has(partitionOfKey(key))) this.#memos.delete(key);
    for (const known of [this.#sequences, this.#tombstones]) {
      for (const subject of known.keys())
        if (partitions.has(partitionIn(this.#topic.prefix, subject))) known.delete(subject);
    }
  }

  async clearTombstones(now = performance.now()): Promise<void> {
    for (const subject of this.#tombstones.keys()) {
      await this.#inTurn(subject, async () => {
        const sequence = this.#sequences.get(subject);
        if (sequence === undefined || now - (this.#tombstones.get(subject) ?? now) < TOMBSTONE_MS) return;
        await this.#line.steward.drop(this.#topic.stream, sequence);
        this.#tombstones.delete(subject);
        this.#sequences.delete(subject);
      });
    }
  }

  #write(entry: Entry<Value>, after: Promise<unknown> | undefined): Promise<void> {
    // Its failure is met below, which may be some time.
    after?.catch(() => undefined);
    const subject = subjectOf(this.#topic.prefix, entry.key);
    const { head, parts } = encode(entry, (this.#line.nats.info?.max_payload ?? 2 ** 20) - HEADER_ALLOWANCE);

    return this.#inTurn(subject, async () => {
      if (after) await after;
      for (const [index, part] of parts.entries()) await this.#publish(partSubject(subject, index), part);
      this.#stored(subject, await this.#publish(subject, head), entry);

      await this.#dropParts(subject, parts.length);
    });
  }

  /** One by one, and not by a purge of the subject: before 2.9.12, that takes each reader past all that it has yet to read. */
  async #dropParts(subject: string, from: number): Promise<void> {
    for (let index = from; ; index++) {
      const sequence = this.#sequences.get(partSubject(subject, index));
      if (sequence === undefined) return;
      await this.#line.steward.drop(this.#topic.stream, sequence);
      this.#sequences.delete(partSubject(subject, index));
    }
  }

  async #publish(subject: string, bytes: Buffer): Promise<number> {
    const expect = { lastSubjectSequence: this.#sequences.get(subject) ?? 0 };
    const { seq } = await this.#line.stream.publish(subject, bytes, { expect });
    this.#sequences.set(subject, seq);
    return seq;
  }

  #stored(subject: string, sequence: number, entry: Entry<Value> | undefined): void {
    this.#sequences.set(subject, sequence);
    if (entry?.value === undefined) this.#tombstones.set(subject, performance.now());
    else this.#tombstones.delete(subject);
  }

  async #inTurn(subject: string, work: () => Promise<void>): Promise<void> {
    const turn = this.#turns.get(subject)?.then(work) ?? work();
    this.#turns.set(subject, turn);
    try {
      await turn;
    } catch (cause) {
      // The memos may no longer say what the stream holds, so this writer cannot go on.
      const error = new Error(`writing ${subject} to NATS: ${whyNotStored(cause)}`, { cause });
      this.#fail(error);
      throw error;
    } finally {
      if (this.#turns.get(subject) === turn) this.#turns.delete(subject);
    }
  }
}
