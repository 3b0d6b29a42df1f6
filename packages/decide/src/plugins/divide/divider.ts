/** A member, as a divide plug-in sees it. */
export interface Seat {
  readonly weight: number;
  /** Never above `max`. */
  readonly min: number;
  readonly max: number;
  /** What it has room for, `current` included. Never below `max`. */
  readonly capacity: number;
  readonly current: number;
  /** Where division starts from: `current` within the bounds, or `min` if replicas are free to move. */
  readonly start: number;
}

/**
 * Each seat's replicas, in the seats' order, which also breaks ties. The total is above the sum of the
 * minimums. From the starts, replicas are only added or only removed. The result may fall short.
 */
export type Divider = (total: number, seats: readonly Seat[]) => number[];

export const startsOf = (seats: readonly Seat[]): number[] => seats.map(({ start }) => start);
export const minimumsOf = (seats: readonly Seat[]): number[] => seats.map(({ min }) => min);
