import { byRoom, freeRoomOf } from "./by-room.ts";
import { type Divider, minimumsOf, type Seat, startsOf } from "./divider.ts";
import { sum } from "./webster.ts";

/**
 * By free room, over the shortest list of seats that suffices: for an increase, those in use and then
 * the roomiest; for a decrease, those that hold most.
 */
export const compact: Divider = (total, seats) => {
  const change = total - sum(startsOf(seats));
  const isUsed = ({ current, start }: Seat) => Number(current + start > 0);
  const growth = (seat: Seat) => seat.max - seat.start;
  const holding = (seat: Seat) => seat.start - seat.min;
  const roominess = (seat: Seat) => Math.min(freeRoomOf(seat), growth(seat));

  if (change < 0) {
    const chosen = enough(
      seats.toSorted((a, b) => b.start - a.start),
      holding,
      total - sum(minimumsOf(seats)),
    );
    return byRoom(
      total,
      seats.map((seat) => (chosen.has(seat) ? seat : { ...seat, start: seat.min, max: seat.min })),
    );
  }
  const chosen = enough(
    seats.toSorted((a, b) => isUsed(b) - isUsed(a) || roominess(b) - roominess(a)),
    growth,
    change,
  );
  return byRoom(
    total,
    seats.map((seat) => (chosen.has(seat) ? seat : { ...seat, max: seat.start })),
  );
};

function enough(ranked: readonly Seat[], sizeOf: (seat: Seat) => number, needed: number): Set<Seat> {
  const chosen = new Set<Seat>();
  let found = 0;
  for (const seat of ranked) {
    if (found >= needed) break;
    chosen.add(seat);
    found += sizeOf(seat);
  }
  return chosen;
}
