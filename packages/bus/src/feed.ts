/**
 * Delivers every message of a topic, the stored ones and then the new, in order and without a gap.
 *
 * Nothing is repaired. A gap, or a consumer that has fallen silent, is a failure, and the caller starts
 * again from nothing. The library's ordered consumer would resume by sequence number, which means
 * nothing on a stream that was wiped and made again.
 *
 * The consumer pushes to a subject that was fixed when it was made, so the side that receives needs no
 * right to JetStream's API.
 */
import { randomUUID } from "node:crypto";
import type { JsMsg } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { childOf, pause, unlessAborted } from "@skerry/kube";
import { Countdown } from "./countdown.ts";
import { isClustered } from "./insist.ts";
import { HEARTBEAT_MS, type Line, MISSED_HEARTBEATS } from "./steward.ts";
import type { Topic } from "./topic.ts";

export interface Feed {
  /** The messages up to this sequence are left out. */
  readonly after: number;
  message(message: JsMsg): void;
  /** Nothing is on its way: what was delivered so far is the whole stream. Called each time that is so. */
  drained(): void;
  failed(error: Error): void;
}

/**
 * A cluster of NATS may put a consumer on a node that is dead, and then never answers. 2.9 does so for as long as
 * the node is away, and 2.10 until it has missed it. Of three nodes that is one consumer in three, and a session
 * needs dozens. So one that gives no sign in these times is given up, and another is asked for.
 */
const FIRST_SIGN_MS = [2000, 2000, 2000, 2000, 4000, 4000];

export async function follow(
  line: Line,
  topic: Topic<unknown>,
  feed: Feed,
  signal: AbortSignal,
): Promise<void> {
  for (const ms of isClustered(line.nats) ? FIRST_SIGN_MS : []) {
    const attempt = childOf(signal);
    const doubt = childOf(attempt.signal);
    const message: Feed["message"] = (stored) => {
      doubt.abort();
      feed.message(stored);
    };
    const making = consume(line, topic, { ...feed, message }, attempt.signal);
    void allow(line, ms, doubt.signal).then(() => doubt.signal.aborted || attempt.abort());
    try {
      return await unlessAborted(making, attempt.signal);
    } catch (error) {
      if (signal.aborted || !attempt.signal.aborted) throw error;
    } finally {
      doubt.abort();
    }
  }
  await consume(line, topic, feed, signal);
}

/** Gives the broker this long. On a slow link the request and its answer wait behind other data, which does not count. */
async function allow({ nats }: Line, ms: number, signal: AbortSignal): Promise<void> {
  try {
    await nats.flush();
    await pause(ms, signal);
    await nats.flush();
  } catch {
    // The wait was called off, or the connection has gone, which fails the request too.
  }
}

/** It tells the feed nothing once the signal has aborted. */
async function consume(
  { nats, stream, steward }: Line,
  topic: Topic<unknown>,
  feed: Feed,
  signal: AbortSignal,
): Promise<void> {
  const id = randomUUID();
  const delivery = {
    deliver_subject: steward.inboxOf(topic.stream, id),
    idle_heartbeat: nanos(HEARTBEAT_MS),
  };
  let received = 0;
  let isMade = false;
  const fail = (cause: string) => {
    if (!signal.aborted) feed.failed(new Error(`reading ${topic.prefix} from NATS: ${cause}`));
  };
  const countdown = new Countdown(
    {
      received: () => received,
      recount: () => steward.recount(topic.stream, topic.prefix, id),
      drained() {
        if (!signal.aborted) feed.drained();
      },
    },
    signal,
  );

  const consumer = await stream.consumers.getBoundPushConsumer(delivery);
  const messages = await consumer.consume({
    callback(message) {
      if (signal.aborted) return;
      const { deliverySequence, streamSequence, pending } = message.info;
      if (deliverySequence !== ++received) return fail("a message was lost");
      // A node that trails the stream's leader starts earlier than it is asked to.
      if (streamSequence > feed.after) feed.message(message);
      countdown.accept({ pending, delivered: deliverySequence });
    },
  });
  if (signal.aborted) messages.stop();
  signal.addEventListener("abort", () => messages.stop(), { once: true });
  void messages.closed().then((error) => fail(error?.message ?? "the subscription ended"));

  // A heartbeat may be due to flow control, and a frozen reader finds several of those. One that is
  // sent well after the broker has had our answer shows the end, whatever the count says.
  let idle: { delivered: number; since: number } | undefined;
  const noteIdle = async (delivered: number) => {
    await nats.flush();
    idle = { delivered, since: performance.now() };
  };
  const heed = async () => {
    for await (const notice of messages.status()) {
      if (notice.type === "heartbeats_missed" && notice.count >= MISSED_HEARTBEATS)
        fail(isMade ? "it fell silent" : "its consumer was not made in time");
      if (notice.type === "consumer_deleted") fail("its consumer was deleted");
      if (notice.type !== "heartbeat") continue;
      const delivered = notice.lastConsumerSequence;
      if (delivered > received) fail("a message was lost");
      else if (delivered !== idle?.delivered) noteIdle(delivered).catch(() => undefined);
      else if (performance.now() - idle.since > HEARTBEAT_MS / 2) countdown.accept({ pending: 0, delivered });
    }
  };
  heed().catch((error: unknown) => fail(String(error)));

  const backlog = await steward.feed(topic.stream, topic.prefix, id, feed.after, signal);
  isMade = true;
  countdown.accept(backlog);
}
