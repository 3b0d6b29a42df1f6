import { sum } from "../divide/webster.ts";
import type { Score } from "../plugin.ts";

const mean = (numbers: readonly number[]) => sum(numbers) / numbers.length;

const ofLoad =
  (merit: (load: readonly number[]) => number): Score =>
  (_, load) =>
    load.length > 0 ? Math.round(100 * merit(load)) : 0;

/** Prefers empty members, which leaves each some headroom. */
export const leastAllocated = ofLoad((load) => 1 - mean(load));

/** Prefers full members, which lets others shrink. */
export const mostAllocated = ofLoad(mean);

/** Prefers members that would use their resources evenly, so that none is stranded. */
export const balancedAllocation = ofLoad((load) => {
  const average = mean(load);
  return 1 - Math.sqrt(mean(load.map((part) => (part - average) ** 2)));
});
