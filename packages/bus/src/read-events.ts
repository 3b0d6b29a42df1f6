/**
 * Reads the stream of events in order, at the pace of the caller, with no more than a reader's credential.
 *
 * After an outage it connects afresh and goes on by sequence. The client's own recovery would not do: it
 * cannot resume a consumer that began at a time, and does not notice a stream that was wiped.
 */
import {
  type Consumer,
  DeliverPolicy,
  jetstream,
  type JsMsg,
  type Stream,
  type StreamState,
} from "@nats-io/jetstream";
import { type NatsConnection, TimeoutError } from "@nats-io/transport-node";
import { pause, UserError } from "@skerry/kube";
import { nextAfter, type Position, type Span, spanOf } from "./event-position.ts";
import { CloudEvent, EVENT_STREAM } from "./events.ts";
import { connectTo } from "./link.ts";
import type { Server } from "./server.ts";
import { isMissingStream } from "./streams.ts";

const BATCH = 256;
/** The least that the client allows. A replay that has lost its last events to their age ends after it. */
const PULL_MS = 1000;
const STALL_MS = 10_000;
const RETRY_MS = 1000;
/** A broker that reloads, or chooses a leader, drops questions. Each takes 5 s to run out. */
const MAX_UNANSWERED = 4;

export interface Replay {
  /** Absent: with the next event. */
  readonly from?: { readonly sequence: number } | { readonly time: Date } | undefined;
  /** Go on past the last stored event, and through outages of the broker. */
  readonly follow: boolean;
  /** Told once for each outage. */
  readonly onOutage?: (error: unknown) => void;
}

export interface StoredEvent extends Position {
  /** Undefined if the message is no event. */
  readonly event: CloudEvent | undefined;
}

/** The last message that was read. */
type Cursor = { -readonly [Field in keyof Position]: Position[Field] };

export async function* readEvents(
  server: Server,
  replay: Replay,
  signal: AbortSignal,
): AsyncGenerator<StoredEvent> {
  let cursor: Cursor | undefined;
  let end = Infinity;
  let unanswered = 0;
  for (let isUp = false; !signal.aborted; isUp = false) {
    let began = Infinity;
    let nats: NatsConnection | undefined;
    const close = () => void nats?.close();
    signal.addEventListener("abort", close);
    try {
      nats = await connectTo(server);
      signal.throwIfAborted();
      const stream = await jetstream(nats).streams.get(EVENT_STREAM);
      const { state } = await stream.info(true);
      const span = spanOf(state);
      if (cursor && !replay.follow) failIfWiped(cursor, span);
      cursor ??= { ...span.last, sequence: (await startOf(stream, state, replay.from)) - 1 };
      cursor.sequence = nextAfter(cursor, span) - 1;
      if (!replay.follow) end = Math.min(end, state.last_seq);
      [isUp, began] = [true, cursor.sequence];
      return yield* readFrom(stream, cursor, end, nats);
    } catch (error) {
      if (signal.aborted) return;
      // The broker drops a reader who pauses for minutes, as under a pager, so one who has got on tries again.
      const mayResume = cursor && (replay.follow || cursor.sequence > began);
      const mayAskAgain = error instanceof TimeoutError && ++unanswered < MAX_UNANSWERED;
      if (!mayResume && !mayAskAgain) throw isMissingStream(error) ? missingIn(server) : error;
      if (isUp && replay.follow) replay.onOutage?.(error);
      await pause(RETRY_MS, signal).catch(() => undefined);
    } finally {
      signal.removeEventListener("abort", close);
      await nats?.close();
    }
  }
}

async function* readFrom(stream: Stream, cursor: Cursor, last: number, nats: NatsConnection) {
  if (cursor.sequence >= last) return;
  const open = () =>
    stream.getConsumer({ deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: cursor.sequence + 1 });
  for (let consumer = await open(); ;) {
    let isEmpty = true;
    for await (const message of pull(consumer)) {
      isEmpty = false;
      if (message.seq <= cursor.sequence) continue;
      Object.assign(cursor, { sequence: message.seq, storedAt: message.time.getTime() });
      yield { ...cursor, event: parsed(message.string()) };
      if (message.seq >= last) return;
    }
    if (nats.isClosed()) throw new UserError("the connection to NATS was lost", "Try again.");
    if (!isEmpty || last === Infinity) continue;
    const { state } = await stream.info();
    failIfWiped(cursor, spanOf(state));
    if (!holds(state, last)) return;
    // A busy broker has let the pull run out, or what it sent was lost.
    consumer = await open();
  }
}

/** The client waits for ever for a consumer whose node of NATS has died. The caller's own pauses do not count. */
async function* pull(consumer: Consumer): AsyncGenerator<JsMsg> {
  const messages = await consumer.fetch({ max_messages: BATCH, expires: PULL_MS });
  const watch = () => setTimeout(() => messages.stop(new TimeoutError()), STALL_MS);
  let timer = watch();
  try {
    for await (const message of messages) {
      clearTimeout(timer);
      yield message;
      timer = watch();
    }
  } finally {
    clearTimeout(timer);
  }
}

function failIfWiped(cursor: Cursor, span: Span): void {
  if (nextAfter(cursor, span) <= cursor.sequence)
    throw new UserError("the stream of events was wiped while it was being read", "Try again.");
}

/** False if this event has aged out, or may have been deleted by hand. */
const holds = ({ first_seq, last_seq, num_deleted }: StreamState, sequence: number) =>
  first_seq <= sequence && sequence <= last_seq && !num_deleted;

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
