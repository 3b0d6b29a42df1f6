/**
 * Makes the streams of topics, which are needed at any time: a member that joins needs two.
 *
 * Before 2.12, NATS puts no stream on three nodes while it misses one, and a session that cannot have a stream
 * fails for every member. So the stream is then made on a majority, and gains the rest as soon as it can.
 */
import { nanos } from "@nats-io/transport-node";
import { messageOf, SharedWork } from "@skerry/kube";
import type { Link } from "./link.ts";
import { ensureStream, lacksNodes, replicate } from "./streams.ts";
import type { Stream } from "./topic.ts";

const GROW_MS = 5000;

export class TopicStreams {
  readonly #link: Link;
  readonly #making = new SharedWork<void>();
  readonly #short = new Set<string>();

  constructor(link: Link) {
    this.#link = link;
  }

  ensure(stream: Stream, signal: AbortSignal): Promise<void> {
    return this.#making.join(stream.name, () => this.#make(stream), signal);
  }

  async #make({ name, subjects, maxAgeMs = 0 }: Stream): Promise<void> {
    const config = { name, subjects: [subjects], max_msgs_per_subject: 1, max_age: nanos(maxAgeMs) };
    try {
      await ensureStream(this.#link, config);
    } catch (error) {
      if (!lacksNodes(error)) throw error;
      await ensureStream({ ...this.#link, replicas: Math.floor(this.#link.replicas / 2) + 1 }, config);
      if (this.#short.has(name)) return;
      this.#link.warn?.(`${name} is short of replicas until every node of NATS is back: ${messageOf(error)}`);
      this.#growLater(name);
    }
  }

  #growLater(name: string): void {
    const grow = () =>
      replicate(this.#link, name).then(
        () => this.#short.delete(name),
        () => this.#link.nats.isClosed() || this.#growLater(name),
      );
    this.#short.add(name);
    setTimeout(() => void grow(), GROW_MS).unref();
  }
}
