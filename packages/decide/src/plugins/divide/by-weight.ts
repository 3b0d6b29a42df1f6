import { type Divider, minimumsOf, startsOf } from "./divider.ts";
import { add, inProportion, sum, webster } from "./webster.ts";

/**
 * The ideal is the minimums, plus the rest shared by weight. An increase is shared among those below
 * their ideal by their shortfalls, and a decrease among those above it by their surpluses.
 */
export const byWeight: Divider = (total, seats) => {
  const [minimums, starts] = [minimumsOf(seats), startsOf(seats)];
  const claims = seats.map(({ weight, min, max }) => ({ weight, limit: max - min }));
  const ideal = add(minimums, webster(total - sum(minimums), claims));

  // A seat of no weight is given nothing, but keeps what it has while the total allows.
  const change = total - sum(starts);
  const direction = change < 0 ? -1 : 1;
  const gaps = add(ideal, starts, -1).map((gap) => Math.max(0, direction * gap));
  return add(starts, inProportion(Math.abs(change), gaps), direction);
};
