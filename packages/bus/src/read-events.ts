/**
 * Reads the stream of events in order, at the pace of the caller, with no more than a reader's credential.
 *
 * After an outage it connects afresh and goes on by sequence. The client's own recovery would not do: it
 * cannot resume a consumer that began at a time, and does not notice a stream that was wiped.
 */
import { DeliverPolicy, jetstream, type Stream, type StreamState } from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import { pause, UserError } from "@skerry/kube";
import { CloudEvent, EVENT_STREAM } from "./events.ts";
import { connectTo, type Server } from "./link.ts";
import { isMissingStream } from "./streams.ts";

const BATCH = 256;
/** The least that the client allows. A replay that has lost its last events to their age ends after it. */
const PULL_MS = 1000;
const RETRY_MS = 1000;

export interface Replay {
  /** Absent: with the next event. */
  readonly from?: { readonly sequence: number } | { readonly time: Date } | undefined;
  /** Go on past the last stored event, and through outages of the broker. */
  readonly follow: boolean;
  /** Told once for each outage. */
  readonly onOutage?: (error: unknown) => void;
}

export interface StoredEvent {
  readonly sequence: number;
  /** Undefined if the message is no event. */
  readonly event: CloudEvent | undefined;
}

interface Cursor {
  next: number;
  /** By the broker's clock, a time at which the message before `next` was stored already. */
  knownAt: number;
}

export async function* readEvents(
  server: Server,
  replay: Replay,
  signal: AbortSignal,
): AsyncGenerator<StoredEvent> {
  let cursor: Cursor | undefined;
  for (let isUp = false; !signal.aborted; isUp = false) {
    let nats: NatsConnection | undefined;
    const close = () => void nats?.close();
    signal.addEventListener("abort", close);
    try {
      nats = await connectTo(server);
      signal.throwIfAborted();
      const stream = await jetstream(nats).streams.get(EVENT_STREAM);
      const { state } = await stream.info(true);
      cursor ??= { next: await startOf(stream, state, replay.from), knownAt: Date.parse(state.last_ts) };
      if (wasWiped(state, cursor)) cursor.next = 1;
      isUp = true;
      return yield* readFrom(stream, cursor, replay.follow ? Infinity : state.last_seq, nats);
    } catch (error) {
      if (signal.aborted) return;
      if (!cursor || !replay.follow) throw isMissingStream(error) ? missingIn(server) : error;
      if (isUp) replay.onOutage?.(error);
      await pause(RETRY_MS, signal).catch(() => undefined);
    } finally {
      signal.removeEventListener("abort", close);
      await nats?.close();
    }
  }
}

async function* readFrom(stream: Stream, cursor: Cursor, last: number, nats: NatsConnection) {
  if (cursor.next > last) return;
  const consumer = await stream.getConsumer({
    deliver_policy: DeliverPolicy.StartSequence,
    opt_start_seq: cursor.next,
  });
  for (let isEmpty = false; !isEmpty || last === Infinity;) {
    isEmpty = true;
    for await (const message of await consumer.fetch({ max_messages: BATCH, expires: PULL_MS })) {
      isEmpty = false;
      if (message.seq < cursor.next) continue;
      Object.assign(cursor, { next: message.seq + 1, knownAt: message.time.getTime() });
      yield { sequence: message.seq, event: parsed(message.string()) };
      if (message.seq >= last) return;
    }
    if (nats.isClosed()) throw new UserError("the connection to NATS was lost", "Try again.");
  }
}

async function startOf(
  stream: Stream,
  { last_seq: last }: StreamState,
  from: Replay["from"],
): Promise<number> {
  if (!from) return last + 1;
  if ("sequence" in from) return Math.min(from.sequence, last + 1);
  // It is only asked where it would begin, and the broker clears it away.
  const consumer = await stream.getConsumer({
    deliver_policy: DeliverPolicy.StartTime,
    opt_start_time: from.time.toISOString(),
  });
  const { num_pending: pending, delivered } = await consumer.info(true);
  return pending === 0 ? last + 1 : delivered.stream_seq + 1;
}

/** It ends before the place that was reached, or that place now holds a later message. */
const wasWiped = ({ first_seq, first_ts, last_seq }: StreamState, { next, knownAt }: Cursor) =>
  last_seq < next - 1 || (first_seq < next && Date.parse(first_ts) > knownAt + 1);

const missingIn = ({ address }: Server) =>
  new UserError(
    `NATS at ${address} has no stream ${EVENT_STREAM} in this account`,
    "Start the services, or use a credential of the account that their --events-nats names.",
  );

function parsed(text: string): CloudEvent | undefined {
  try {
    return CloudEvent.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
