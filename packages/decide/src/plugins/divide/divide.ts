import type { PolicyRules } from "@skerry/api";
import { binpack } from "./binpack.ts";
import { byRoom } from "./by-room.ts";
import { byWeight } from "./by-weight.ts";
import { compact } from "./compact.ts";
import { type Divider, minimumsOf, type Seat } from "./divider.ts";
import { inProportion, sum } from "./webster.ts";

export type Candidate = Omit<Seat, "start">;

export function dividerOf(strategy: PolicyRules["strategy"], weighted: boolean): Divider {
  return { Spread: weighted ? byWeight : byRoom, Binpack: binpack, Compact: compact }[strategy];
}

/**
 * Each candidate's replicas, in the candidates' order. Bounds always hold: `max` and `capacity` win over
 * `min`, and minimums that exceed the total are met in proportion.
 */
export function divide(
  divider: Divider,
  total: number,
  candidates: readonly Candidate[],
  avoidDisruption: boolean,
): number[] {
  const seats = candidates.map((bounds): Seat => {
    const { weight, capacity, current } = bounds;
    const max = Math.min(bounds.max, capacity);
    const min = Math.min(bounds.min, max);
    const start = avoidDisruption ? Math.min(max, Math.max(min, current)) : min;
    return { weight, min, max, capacity, current, start };
  });
  const minimums = minimumsOf(seats);
  return sum(minimums) >= total ? inProportion(total, minimums) : divider(total, seats);
}
