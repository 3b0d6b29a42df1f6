import { byWeight } from "./by-weight.ts";
import { type Divider, minimumsOf, type Seat, startsOf } from "./divider.ts";
import { add, inProportion, sum, webster } from "./webster.ts";

/** Keeps Webster's products exact. */
const VAST = 1_000_000;

/** A seat whose room is not known is taken to be like the others, so that it does not draw everything. */
export function freeRoomAmong(seats: readonly Seat[]): (seat: Seat) => number {
  const known = seats.filter(({ capacity }) => capacity < Infinity);
  const usual = Math.max(
    1,
    Math.round(sum(known.map(({ capacity, start }) => capacity - start)) / (known.length || 1)),
  );
  return ({ capacity, start }) => Math.min(VAST, capacity < Infinity ? capacity - start : usual);
}

/** An increase is shared by free room. On a decrease, the new total is shared by the current counts. */
export const byRoom: Divider = (total, seats) => {
  const starts = startsOf(seats);
  const change = total - sum(starts);
  if (change < 0) {
    const minimums = minimumsOf(seats);
    return add(minimums, inProportion(total - sum(minimums), add(starts, minimums, -1)));
  }
  // Where no room is known, growth evens the seats out.
  if (seats.every(({ capacity }) => capacity === Infinity))
    return byWeight(
      total,
      seats.map((seat) => ({ ...seat, weight: 1 })),
    );

  const freeRoomOf = freeRoomAmong(seats);
  return add(
    starts,
    webster(
      change,
      seats.map((seat) => ({ weight: freeRoomOf(seat), limit: seat.max - seat.start })),
    ),
  );
};
