import type { StreamState } from "@nats-io/jetstream";

/** A place in the stream of events. A wiped stream counts from 1 again, so a sequence alone will not do. */
export interface Position {
  readonly sequence: number;
  /** By the broker's clock, a time at which that message was stored already. */
  readonly storedAt: number;
}

/** What the stream holds. An empty one's `first` lies beyond its `last`, or both are at 0. */
export interface Span {
  readonly first: Position;
  readonly last: Position;
}

export const spanOf = ({ first_seq, first_ts, last_seq, last_ts }: StreamState): Span => ({
  first: { sequence: first_seq, storedAt: Math.max(0, Date.parse(first_ts)) },
  last: { sequence: last_seq, storedAt: Math.max(0, Date.parse(last_ts)) },
});

/** Where a reader goes on: at the start, if the stream ends before its place or holds a later message there. */
export function nextAfter({ sequence, storedAt }: Position, { first, last }: Span): number {
  const wasWiped = last.sequence < sequence || (first.sequence <= sequence && first.storedAt > storedAt + 1);
  return wasWiped ? 1 : sequence + 1;
}
