/**
 * One session with the broker.
 *
 * A session fails as a whole: when its connection drops, a message is lost or a write is refused,
 * `failure` says why, and the caller begins a new one and reads everything again. Starting is the only
 * way to recover, so a restarted, wiped or replaced broker needs no code of its own.
 */
import { headers, nanos } from "@nats-io/transport-node";
import { messageOf } from "@skerry/kube";
import { type Span, spanOf } from "./event-position.ts";
import { ensureEventStream } from "./event-stream.ts";
import { cloudEventOf, type Emit, EVENT_PREFIX, EVENT_STREAM } from "./events.ts";
import { type Feed, follow } from "./feed.ts";
import { type Link, openLink } from "./link.ts";
import { Mirror } from "./mirror.ts";
import { Decoder, type Entry } from "./record.ts";
import { Register } from "./register.ts";
import type { Server } from "./server.ts";
import { ensureBucket, ensureStream, isMissingStream } from "./streams.ts";
import { partitionIn, subjectOf } from "./subject.ts";
import { memberOfStream, type MemberTopic, type Topic } from "./topic.ts";
import { type Share, Writer } from "./writer.ts";

const TOMBSTONE_SWEEP_MS = 60_000;

export interface BusOptions {
  readonly server: Server;
  /** Where events go, when outside subscribers have an account or a broker of their own. */
  readonly eventServer?: Server | undefined;
  /** How long events are kept, in milliseconds. */
  readonly eventsMaxAge?: number | undefined;
  /** How many of the broker's nodes keep each stream. */
  readonly replicas?: number | undefined;
  readonly onEvent?: (name: string) => void;
  /** A message that does not parse is skipped, after this is told. */
  readonly onUnreadable: (subject: string, cause: string) => void;
}

/** All that member-side code gets: its own member's topics, through consumers that were made for it. */
export interface MemberBus {
  mirror<Value>(topic: MemberTopic<Value>, signal: AbortSignal): Promise<Mirror<Value>>;
  writer<Value, Memo>(
    topic: MemberTopic<Value>,
    memoOf: (value: Value) => Memo,
    signal: AbortSignal,
  ): Promise<Writer<Value, Memo>>;
}

interface Shared {
  readonly mirror: Promise<Mirror<unknown>>;
  readonly end: AbortController;
  readers: number;
}

export class Bus {
  readonly #link: Link;
  readonly #eventLink: Link;
  readonly #options: BusOptions;
  readonly #failure = new AbortController();
  readonly #mirrors = new Map<string, Shared>();
  readonly failure: AbortSignal = this.#failure.signal;

  static async open(options: BusOptions): Promise<Bus> {
    const { server, eventServer, eventsMaxAge, replicas } = options;
    const link = await openLink(server, replicas);
    let eventLink = link;
    try {
      if (eventServer) eventLink = await openLink(eventServer, replicas);
      await ensureEventStream(eventLink, eventsMaxAge);
      return new Bus(link, eventLink, options);
    } catch (error) {
      await Promise.all([link.nats.close(), eventLink.nats.close()]);
      throw error;
    }
  }

  private constructor(link: Link, eventLink: Link, options: BusOptions) {
    this.#link = link;
    this.#eventLink = eventLink;
    this.#options = options;
    for (const { nats } of [link, eventLink]) {
      void nats.closed().then(() => this.#fail(new Error("the connection to NATS was lost")));
    }
  }

  get serverVersion(): string {
    return this.#link.nats.info?.version ?? "";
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
   */
  async writer<Value, Memo>(
    topic: Topic<Value>,
    memoOf: (value: Value) => Memo,
    signal: AbortSignal,
    share?: Share,
  ) {
    const writer = new Writer(this.#link, topic, memoOf, (error) => {
      if (!signal.aborted) this.#fail(error);
    });
    const recall = async (partitions?: ReadonlySet<string>) => {
      const reading = new AbortController();
      const accept: typeof writer.recall = (subject, ...rest) => {
        if (partitions?.has(partitionIn(topic.prefix, subject)) ?? true) writer.recall(subject, ...rest);
      };
      await this.#read(topic, accept, () => reading.abort(), reading.signal).finally(() => reading.abort());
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
  ): Promise<void> {
    return this.#read(
      topic,
      (_subject, _sequence, entry) => entry && accept(entry),
      () => {},
      signal,
    );
  }

  /** Stores a small entry whatever was there, in a topic that is being followed. */
  async post<Value>(topic: Topic<Value>, entry: Entry<Value>): Promise<void> {
    await this.#link.stream
      .publish(subjectOf(topic.prefix, entry.key), JSON.stringify(entry))
      .catch((error: unknown) => {
        this.#fail(new Error(`writing ${topic.prefix} to NATS: ${messageOf(error)}`));
        throw error;
      });
  }

  forMember(member: string): MemberBus {
    return {
      mirror: (topic, signal) => this.mirror(topic(member), signal),
      writer: (topic, memoOf, signal) => this.writer(topic(member), memoOf, signal),
    };
  }

  emitter(service: string): Emit {
    return async (event) => {
      const body = cloudEventOf(service, event, new Date());
      const contentType = headers();
      contentType.set("Content-Type", "application/cloudevents+json");
      const { duplicate } = await this.#eventLink.stream
        .publish(`${EVENT_PREFIX}.${event.name}`, JSON.stringify(body), {
          msgID: body.id,
          headers: contentType,
        })
        .catch((error: unknown) => {
          this.#fail(new Error(`publishing an event to NATS: ${messageOf(error)}`));
          throw error;
        });
      if (!duplicate) this.#options.onEvent?.(event.name);
    };
  }

  async eventSpan(): Promise<Span> {
    return spanOf((await this.#eventLink.admin.streams.info(EVENT_STREAM)).state);
  }

  async register(name: string): Promise<Register> {
    return new Register(await ensureBucket(this.#link, "SKERRY_LEASES"), name);
  }

  /** Each stream that belongs to a member, with that member's name. */
  async memberStreams(): Promise<{ stream: string; member: string }[]> {
    const found = [];
    for await (const stream of this.#link.admin.streams.names()) {
      const member = memberOfStream(stream);
      if (member) found.push({ stream, member });
    }
    return found;
  }

  async deleteStream(name: string): Promise<void> {
    await this.#link.admin.streams.delete(name).catch((error: unknown) => {
      if (!isMissingStream(error)) throw error;
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#link.nats.close(), this.#eventLink.nats.close()]);
  }

  #share<Value>(topic: Topic<Value>): Shared {
    const mirror = new Mirror<Value>();
    const end = new AbortController();
    const accept = (_subject: string, _sequence: number, entry?: Entry<Value>) =>
      entry && mirror.accept(entry);
    const reading = this.#read(topic, accept, () => mirror.drain(), end.signal);
    const shared = { mirror: reading.then(() => mirror as Mirror<unknown>), end, readers: 0 };
    this.#mirrors.set(topic.prefix, shared);
    return shared;
  }

  /** Resolves when the stream is first drained, and goes on reading until the signal aborts. */
  async #read<Value>(
    topic: Topic<Value>,
    accept: (subject: string, sequence: number, entry: Entry<Value> | undefined) => void,
    drained: () => void,
    signal: AbortSignal,
  ): Promise<void> {
    const { name, subjects, maxAgeMs = 0 } = topic.stream;
    const decoder = new Decoder(topic);
    const decode = (subject: string, data: Uint8Array) => {
      try {
        return decoder.decode(subject, data);
      } catch (error) {
        this.#options.onUnreadable(subject, messageOf(error));
        return undefined;
      }
    };
    await new Promise<void>((resolve, reject) => {
      const failed = (error: Error) => {
        if (!signal.aborted) this.#fail(error);
        reject(error);
      };
      const feed: Feed = {
        message: ({ subject, seq, data }) => accept(subject, seq, decode(subject, data)),
        drained: () => {
          resolve();
          drained();
        },
        failed,
      };
      signal.addEventListener("abort", () => reject(signal.reason), { once: true });
      ensureStream(this.#link, {
        name,
        subjects: [subjects],
        max_msgs_per_subject: 1,
        max_age: nanos(maxAgeMs),
      })
        .then(() => follow(this.#link, topic, feed, signal))
        .catch(failed);
    });
  }

  #fail(error: Error): void {
    this.#failure.abort(error);
  }
}
