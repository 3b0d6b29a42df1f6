import fc from "fast-check";
import { expect, test } from "vitest";
import { planOf } from "./plan.ts";

const MEMBERS = ["member-1", "member-2", "member-3"];
const stepsOf = (seed) =>
  planOf(seed, MEMBERS)
    .flat(2)
    .map(({ fault, calmMs }) => `${fault.name}, after ${calmMs}`);

test("a seed always gives the same plan, which is its own and has every sort of fault", () => {
  const sorts = [
    "freeze sync",
    "kill status",
    "wipe",
    "leader",
    "kill hub",
    "kill member",
    "compact",
    "cut",
    "deaden",
    "discovery",
  ];
  const plans = fc.property(fc.integer({ min: 1, max: 10_000 }), (seed) => {
    expect(stepsOf(seed)).toEqual(stepsOf(seed));
    expect(stepsOf(seed)).not.toEqual(stepsOf(seed + 1));
    for (const sort of sorts) expect(stepsOf(seed).join()).toContain(sort);
  });
  fc.assert(plans, { seed: 7, numRuns: 20 });
});
