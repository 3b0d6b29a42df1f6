import { type Fault, longOutage, serverFaults, serviceFaults } from "./catalog.ts";
import { Dice } from "./dice.ts";

const MAX_CALM_MS = 3000;
const LONG_OUTAGE_EVERY = 4;

export interface Step {
  readonly fault: Fault;
  /** Before it. */
  readonly calmMs: number;
}

/** Acts follow one another. The tracks of one act run side by side, and the steps of a track in turn. */
export type Plan = readonly (readonly (readonly Step[])[])[];

/** Every fault once, in the seed's order. A short plan has only the first few of each track. */
export function planOf(seed: number, members: readonly string[], length = Infinity): Plan {
  const dice = new Dice(seed, "faults");
  const trackOf = (faults: readonly Fault[]) =>
    dice
      .shuffled(faults)
      .map((fault) => ({ fault, calmMs: dice.between(0, MAX_CALM_MS) }))
      .slice(0, length);
  const mixed = [trackOf(serviceFaults(members, dice)), trackOf(serverFaults(members, dice))];
  const hasOutage = seed % LONG_OUTAGE_EVERY === 0;
  return hasOutage ? [[trackOf([longOutage(dice.pick(members))])], mixed] : [mixed];
}
