/**
 * One session with the broker.
 *
 * A session fails as a whole: when its connection drops, a message is lost or a write is refused,
 * `failure` says why, and the caller begins a new one and reads everything again. Starting is the only
 * way to recover, so a restarted, wiped or replaced broker needs no code of its own.
 */
import { setImmediate } from "node:timers/promises";
import { messageOf } from "@skerry/kube";
import { type Feed, follow } from "./feed.ts";
import { Mirror } from "./mirror.ts";
import { Positions } from "./positions.ts";
import { Decoder, type Entry } from "./record.ts";
import type { Line } from "./steward.ts";
import { whyNotStored } from "./streams.ts";
import { partitionIn, subjectOf } from "./subject.ts";
import type { MemberTopic, Topic } from "./topic.ts";
import { type Share, Writer } from "./writer.ts";

const TOMBSTONE_SWEEP_MS = 60_000;
/** So many values are taken from a mirror before other work has a turn. */
const BATCH = 1000;

/** A message that does not parse is skipped, after this is told. */
export type OnUnreadable = (subject: string, cause: string) => void;

/** All that member-side code gets: its own member's topics, through consumers that were made for it. */
export interface MemberBus {
  mirror<Value>(topic: MemberTopic<Value>, signal: AbortSignal): Promise<Mirror<Value>>;
  writer<Value, Memo>(
    topic: MemberTopic<Value>,
    memoOf: (value: Value) => Memo,
    signal: AbortSignal,
  ): Promise<Writer<Value, Memo>>;
}

type Accept<Value> = (subject: string, sequence: number, entry: Entry<Value> | undefined) => void;

interface Shared {
  readonly mirror: Promise<Mirror<unknown>>;
  readonly positions: Positions;
  readonly end: AbortController;
  readers: number;
}

export class Session {
  readonly #line: Line;
  readonly #onUnreadable: OnUnreadable;
  readonly #failure = new AbortController();
  readonly #mirrors = new Map<string, Shared>();
  readonly failure: AbortSignal = this.#failure.signal;

  protected constructor(line: Line, onUnreadable: OnUnreadable) {
    this.#line = line;
    this.#onUnreadable = onUnreadable;
    this.failWith(line);
  }

  get serverVersion(): string {
    return this.#line.nats.info?.version ?? "";
  }

  /** Resolves once it holds all that is stored. The services of one process share each mirror. */
  mirror<Value>(topic: Topic<Value>, signal: AbortSignal): Promise<Mirror<Value>> {
    signal.throwIfAborted();
    const shared = this.#mirrors.get(topic.prefix) ?? this.#share(topic);
    shared.readers++;
    const leave = () => {
      if (--shared.readers > 0) return;
      this.#mirrors.delete(topic.prefix);
      shared.end.abort();
    };
    signal.addEventListener("abort", leave, { once: true });
    // A prefix has one schema.
    return shared.mirror as Promise<Mirror<Value>>;
  }

  /**
   * Resolves once it knows all that is stored.
   * @param share Given one, it knows and writes only the keys in that share.
   * @param producer Likewise, for the keys whose first part this is.
   */
  async writer<Value, Memo>(
    topic: Topic<Value>,
    memoOf: (value: Value) => Memo,
    signal: AbortSignal,
    share?: Share,
    producer?: string,
  ) {
    const writer = new Writer(this.#line, topic, memoOf, (error) => {
      if (!signal.aborted) this.fail(error);
    });
    const recall = async (partitions?: ReadonlySet<string>) => {
      const reading = new AbortController();
      const accept: Accept<Value> = (subject, ...rest) => {
        const partition = partitionIn(topic.prefix, subject);
        const isOwn =
          !producer || subject.startsWith(`${producer}.`, topic.prefix.length + partition.length + 2);
        if (isOwn && (partitions?.has(partition) ?? true)) writer.recall(subject, ...rest);
      };
      const after = await this.#fromMirror(topic, accept);
      const end = () => reading.abort();
      await this.#read(topic, accept, end, reading.signal, {
        after,
        partition: producer && `*.${producer}`,
      }).finally(end);
    };
    await (share ? share.follow({ gain: recall, lose: (lost) => writer.forget(lost) }, signal) : recall());
    signal.throwIfAborted();
    // A failure of the sweep has ended the session already.
    const sweep = setInterval(() => void writer.clearTombstones().catch(() => undefined), TOMBSTONE_SWEEP_MS);
    signal.addEventListener("abort", () => clearInterval(sweep), { once: true });
    return writer;
  }

  /** Tells of each entry in the stream's order, and keeps none. Resolves when the stored ones are told. */
  follow<Value>(
    topic: Topic<Value>,
    accept: (entry: Entry<Value>) => void,
    signal: AbortSignal,
    partition?: string,
  ): Promise<void> {
    return this.#read(
      topic,
      (_subject, _sequence, entry) => entry && accept(entry),
      () => {},
      signal,
      { partition },
    );
  }

  /** Stores a small entry whatever was there, in a topic that is being followed. */
  async post<Value>(topic: Topic<Value>, entry: Entry<Value>): Promise<void> {
    await this.#line.stream
      .publish(subjectOf(topic.prefix, entry.key), JSON.stringify(entry))
      .catch((error: unknown) => {
        this.fail(new Error(`writing ${topic.prefix} to NATS: ${whyNotStored(error)}`));
        throw error;
      });
  }

  forMember(member: string): MemberBus {
    return {
      mirror: (topic, signal) => this.mirror(topic(member), signal),
      writer: (topic, memoOf, signal) => this.writer(topic(member), memoOf, signal),
    };
  }

  close(): Promise<void> {
    return this.#line.nats.close();
  }

  protected failWith({ nats }: Pick<Line, "nats">): void {
    void nats.closed().then(() => this.fail(new Error("the connection to NATS was lost")));
  }

  #share<Value>(topic: Topic<Value>): Shared {
    const mirror = new Mirror<Value>();
    const end = new AbortController();
    const positions = new Positions();
    const accept: Accept<Value> = (subject, sequence, entry) => {
      positions.note(subject, sequence, entry);
      if (entry) mirror.accept(entry);
    };
    const reading = this.#read(topic, accept, () => mirror.drain(), end.signal);
    const shared = { mirror: reading.then(() => mirror as Mirror<unknown>), positions, end, readers: 0 };
    this.#mirrors.set(topic.prefix, shared);
    return shared;
  }

  /** Tells of what a mirror has read already, if there is one. Returns the sequence that this has reached. */
  async #fromMirror<Value>({ prefix }: Topic<Value>, accept: Accept<Value>): Promise<number> {
    const shared = this.#mirrors.get(prefix);
    const mirror = await shared?.mirror.catch(() => undefined);
    if (!shared || !mirror) return 0;

    const { end } = shared.positions;
    let count = 0;
    for (const [key, sequence] of shared.positions.upTo(end)) {
      accept(subjectOf(prefix, key), sequence, { key, value: mirror.get(key) as Value });
      if (++count % BATCH === 0) await setImmediate();
    }
    return Math.min(end, shared.positions.end);
  }

  /** Resolves when the stream is first drained, and goes on reading until the signal aborts. */
  async #read<Value>(
    topic: Topic<Value>,
    accept: Accept<Value>,
    drained: () => void,
    signal: AbortSignal,
    { partition, after = 0 }: { partition?: string | undefined; after?: number } = {},
  ): Promise<void> {
    const decoder = new Decoder(topic);
    const decode = (subject: string, data: Uint8Array) => {
      try {
        return decoder.decode(subject, data);
      } catch (error) {
        this.#onUnreadable(subject, messageOf(error));
        return undefined;
      }
    };
    await new Promise<void>((resolve, reject) => {
      const failed = (error: Error) => {
        if (!signal.aborted) this.fail(error);
        reject(error);
      };
      const feed: Feed = {
        after,
        message: ({ subject, seq, data }) => accept(subject, seq, decode(subject, data)),
        drained: () => {
          resolve();
          drained();
        },
        failed,
      };
      signal.addEventListener("abort", () => reject(signal.reason), { once: true });
      const prefix = partition === undefined ? topic.prefix : `${topic.prefix}.${partition}`;
      follow(this.#line, { ...topic, prefix }, feed, signal).catch(failed);
    });
  }

  protected fail(error: Error): void {
    this.#failure.abort(error);
  }
}
