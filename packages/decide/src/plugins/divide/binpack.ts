import { type Divider, startsOf } from "./divider.ts";
import { sum } from "./webster.ts";

/** Grows from the front, and shrinks from the back. */
export const binpack: Divider = (total, seats) => {
  let change = total - sum(startsOf(seats));
  const absorb = ({ start, min, max }: (typeof seats)[number]) => {
    const count = Math.min(max, Math.max(min, start + change));
    change -= count - start;
    return count;
  };
  return change < 0 ? seats.toReversed().map(absorb).reverse() : seats.map(absorb);
};
