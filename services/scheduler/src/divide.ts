import { sum, webster } from "./webster.ts";

export interface Candidate {
  readonly weight: number;
  readonly min: number;
  /** It wins over `min`. */
  readonly max: number;
  readonly current: number;
}

/**
 * Each candidate's replicas, in the candidates' order, which also breaks ties.
 *
 * The ideal is the minimums, plus the rest shared by weight. To avoid disruption it starts from the
 * current counts instead: an increase is shared among those below their ideal by their shortfalls, and
 * a decrease among those above it by their surpluses. The result may add up to less than the total.
 */
export function divide(total: number, candidates: readonly Candidate[], avoidDisruption: boolean): number[] {
  const bounded = candidates.map((candidate) => ({
    ...candidate,
    min: Math.min(candidate.min, candidate.max),
  }));
  const minimums = bounded.map(({ min }) => min);
  if (sum(minimums) >= total) return inProportion(total, minimums);

  const claims = bounded.map(({ weight, min, max }) => ({ weight, limit: max - min }));
  const ideal = add(minimums, webster(total - sum(minimums), claims));
  if (!avoidDisruption) return ideal;

  const start = bounded.map(({ current, min, max }) => Math.min(max, Math.max(min, current)));
  const change = sum(ideal) - sum(start);
  const direction = change < 0 ? -1 : 1;
  const gaps = add(ideal, start, -1).map((gap) => Math.max(0, direction * gap));
  return add(start, inProportion(Math.abs(change), gaps), direction);
}

/** Shares a count by the sizes, giving none more than its size. */
const inProportion = (count: number, sizes: readonly number[]) =>
  webster(
    count,
    sizes.map((size) => ({ weight: size, limit: size })),
  );

const add = (a: readonly number[], b: readonly number[], sign = 1) =>
  a.map((value, index) => value + sign * (b[index] ?? 0));
