export interface Claim {
  readonly weight: number;
  /** The most that it can take. */
  readonly limit: number;
}

/**
 * Shares a count out by Webster's method: each next unit goes to the open claim with the highest
 * weight / (2 × received + 1); on a tie, to the one that has received fewer, then to the earlier.
 * A larger count therefore never takes a unit from anybody. What no claim can take is left over.
 */
export function webster(count: number, claims: readonly Claim[]): number[] {
  const seats = claims.map(({ weight, limit }) => ({ weight, limit: weight > 0 ? limit : 0, received: 0 }));
  if (count > seats.length) grantTheCertain(count, seats);

  const left = count - sum(seats.map(({ received }) => received));
  const open = contenders(seats, left);
  for (let unit = 0; unit < left; unit++) {
    let next: Seat | undefined;
    for (const seat of open) {
      if (seat.received < seat.limit && (!next || outranks(seat, next))) next = seat;
    }
    if (!next) break;
    next.received++;
  }
  return seats.map(({ received }) => received);
}

export function sum(numbers: readonly number[]): number {
  let total = 0;
  for (let index = 0; index < numbers.length; index++) total += numbers[index] ?? 0;
  return total;
}

interface Seat extends Claim {
  received: number;
}

/** The open seats that can win one of so many units: those whose next claim is among that many best. */
function contenders(seats: readonly Seat[], units: number): Seat[] {
  const open = seats.filter(({ received, limit }) => received < limit);
  if (open.length <= units) return open;
  const quotientOf = ({ weight, received }: Seat) => weight / (2 * received + 1);
  const quotients = new Float64Array(open.length);
  open.forEach((seat, index) => (quotients[index] = quotientOf(seat)));
  const least = quotients.sort()[open.length - units] ?? Infinity;
  return open.filter((seat) => quotientOf(seat) >= least);
}

function outranks(a: Seat, b: Seat): boolean {
  const lead = a.weight * (2 * b.received + 1) - b.weight * (2 * a.received + 1);
  return lead > 0 || (lead === 0 && a.received < b.received);
}

/**
 * The method rounds each of n quotas by at most a half, so a claim surely gets its weight's part of
 * all but n units, rounded down. Granting that at once makes the time independent of the count.
 */
function grantTheCertain(count: number, seats: readonly Seat[]): void {
  for (let filled = true; filled;) {
    const open = seats.filter(({ received, limit }) => received < limit);
    const full = seats.filter(({ received, limit }) => received >= limit);
    const certain = Math.max(0, count - sum(full.map(({ received }) => received)) - open.length);
    const weights = sum(open.map(({ weight }) => weight));

    for (const seat of open)
      seat.received = Math.min(seat.limit, Math.floor((certain * seat.weight) / weights));
    filled = open.some(({ received, limit }) => received === limit);
  }
}

/** Shares a count by the sizes, giving none more than its size. */
export const inProportion = (count: number, sizes: readonly number[]): number[] =>
  webster(
    count,
    sizes.map((size) => ({ weight: size, limit: size })),
  );

export const add = (a: readonly number[], b: readonly number[], sign = 1): number[] =>
  a.map((value, index) => value + sign * (b[index] ?? 0));
