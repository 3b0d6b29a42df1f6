import { type Divider, minimumsOf, type Seat, startsOf } from "./divider.ts";
import { add, inProportion, sum, webster } from "./webster.ts";

/** Stands in for unbounded room, and keeps Webster's products exact. */
const VAST = 1_000_000;

export const freeRoomOf = ({ capacity, start }: Seat): number => Math.min(VAST, capacity - start);

/** An increase is shared by free room. On a decrease, the new total is shared by the current counts. */
export const byRoom: Divider = (total, seats) => {
  const [minimums, starts] = [minimumsOf(seats), startsOf(seats)];
  const change = total - sum(starts);
  if (change < 0) return add(minimums, inProportion(total - sum(minimums), add(starts, minimums, -1)));

  const claims = seats.map((seat) => ({ weight: freeRoomOf(seat), limit: seat.max - seat.start }));
  return add(starts, webster(change, claims));
};
