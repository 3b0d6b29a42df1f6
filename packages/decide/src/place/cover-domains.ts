import type { Candidate } from "../plugins/divide/divide.ts";
import type { Member, Request } from "../plugins/plugin.ts";
import { domainsLacking } from "../plugins/select/topology-spread.ts";

/** A domain counts only if it gets a replica. This hands single ones over until enough do. */
export function coverDomains(
  members: readonly Member[],
  candidates: readonly Candidate[],
  counts: number[],
  { rules }: Request,
): number[] {
  if (
    !rules.spread ||
    domainsLacking(
      members.filter((_, index) => counts[index]),
      rules,
    ) === 0
  )
    return counts;
  const seats = members.flatMap((member, index) => {
    const candidate = candidates[index];
    return candidate ? [{ ...candidate, member, count: counts[index] ?? 0 }] : [];
  });
  type Seat = (typeof seats)[number];
  const lackingAfter = (taker?: Seat, giver?: Seat) =>
    domainsLacking(
      seats
        .filter((seat) => seat === taker || seat.count > (seat === giver ? 1 : 0))
        .map(({ member }) => member),
      rules,
    );

  // Takers that had a replica and givers that have gained one come first: then nothing that runs moves.
  const takers = seats
    .filter(({ count, max, weight }) => count === 0 && max > 0 && (weight > 0 || rules.strategy !== "Spread"))
    .sort(
      (a, b) => Math.sign(b.current) - Math.sign(a.current) || Math.sign(b.capacity) - Math.sign(a.capacity),
    );
  for (const taker of takers) {
    const lacking = lackingAfter();
    if (lacking === 0) break;
    if (lackingAfter(taker) === lacking) continue;
    const giver = seats
      .filter(({ count, min }) => count > min)
      .sort((a, b) => Number(b.count > b.current) - Number(a.count > a.current) || b.count - a.count)
      .find((seat) => lackingAfter(taker, seat) < lacking);
    if (!giver) continue;
    giver.count--;
    taker.count++;
  }
  return seats.map(({ count }) => count);
}
