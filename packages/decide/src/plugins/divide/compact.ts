import { byRoom, freeRoomAmong } from "./by-room.ts";
import { type Divider, minimumsOf, type Seat, startsOf } from "./divider.ts";
import { sum } from "./webster.ts";

/**
 * By free room, over the shortest list of seats that suffices: for an increase, those in use and then
 * the roomiest; for a decrease, those that hold most.
 */
export const compact: Divider = (total, seats) => {
  const change = total - sum(startsOf(seats));
  const chosen = change < 0 ? holdingMost(seats, total - sum(minimumsOf(seats))) : roomiest(seats, change);
  const restOf = (seat: Seat) => (change < 0 ? seat.min : seat.start);

  const taking = seats.filter((seat) => chosen.has(seat));
  const elsewhere = sum(seats.map((seat) => (chosen.has(seat) ? 0 : restOf(seat))));
  const counts = byRoom(total - elsewhere, taking);
  return seats.map((seat) => (chosen.has(seat) ? (counts[taking.indexOf(seat)] ?? 0) : restOf(seat)));
};

const holdingMost = (seats: readonly Seat[], needed: number) =>
  enough(
    seats.toSorted((a, b) => b.start - a.start),
    ({ start, min }) => start - min,
    needed,
  );

function roomiest(seats: readonly Seat[], needed: number): Set<Seat> {
  const freeRoomOf = freeRoomAmong(seats);
  const growthOf = ({ max, start }: Seat) => max - start;
  const ranked = seats
    .map((seat) => ({
      seat,
      isUsed: Number(seat.current + seat.start > 0),
      room: Math.min(freeRoomOf(seat), growthOf(seat)),
    }))
    .sort((a, b) => b.isUsed - a.isUsed || b.room - a.room);
  return enough(
    ranked.map(({ seat }) => seat),
    growthOf,
    needed,
  );
}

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
