import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { divide, dividerOf } from "./divide.ts";
import { sum, webster } from "./webster.ts";

const settings = { seed: 1, numRuns: 1000 };
const small = fc.nat(12);
const limit = fc.oneof(small, fc.constant(Infinity));
const candidates = fc.array(
  fc.record({ weight: fc.nat(5), min: fc.nat(3), max: limit, capacity: limit, current: small }),
  {
    minLength: 1,
    maxLength: 6,
  },
);
const divider = fc.constantFrom(["Spread", true], ["Spread", false], ["Binpack", false], ["Compact", false]);
const byWeight = dividerOf("Spread", true);
const total = fc.nat(60);
const equal = (...current) =>
  current.map((held) => ({ weight: 1, min: 0, max: Infinity, capacity: Infinity, current: held }));
const holding = (list, counts) => list.map((candidate, index) => ({ ...candidate, current: counts[index] }));

test("the short cut gives what handing out one at a time gives", () => {
  const claims = fc.array(
    fc.record({ weight: fc.nat(50), limit: fc.oneof(fc.nat(80), fc.constant(Infinity)) }),
    { maxLength: 8 },
  );
  fc.assert(
    fc.property(fc.nat(300), claims, (count, list) => {
      const received = list.map(() => 0);
      const quotient = (index) => list[index].weight / (2 * received[index] + 1);
      for (let unit = 0; unit < count; unit++) {
        const open = [...list.keys()].filter(
          (index) => list[index].weight > 0 && received[index] < list[index].limit,
        );
        const [next] = open.sort((a, b) => quotient(b) - quotient(a) || received[a] - received[b]);
        if (next !== undefined) received[next]++;
      }
      expect(webster(count, list)).toEqual(received);
    }),
    settings,
  );
});

test("the largest count that Kubernetes allows is divided too", () => {
  for (const weighted of [true, false]) {
    expect(divide(dividerOf("Spread", weighted), 2 ** 31 - 1, equal(0, 0), true)).toEqual([
      2 ** 30,
      2 ** 30 - 1,
    ]);
  }
});

test("bounds hold, and replicas are left over only when nobody can take them", () => {
  fc.assert(
    fc.property(
      divider,
      total,
      candidates,
      fc.boolean(),
      ([strategy, weighted], replicas, list, avoidDisruption) => {
        const counts = divide(dividerOf(strategy, weighted), replicas, list, avoidDisruption);
        const ceilings = list.map(({ max, capacity }) => Math.min(max, capacity));
        const floors = list.map(({ min }, index) => Math.min(min, ceilings[index]));
        const room = sum(
          list.map(({ weight }, index) => (weighted && weight === 0 ? floors : ceilings)[index]),
        );
        expect(sum(counts)).toBeGreaterThanOrEqual(Math.min(replicas, room));
        expect(sum(counts)).toBeLessThanOrEqual(avoidDisruption ? replicas : Math.min(replicas, room));
        for (const [index, count] of counts.entries()) {
          expect(count).toBeLessThanOrEqual(ceilings[index]);
          expect(count).toBeGreaterThanOrEqual(sum(floors) <= replicas ? floors[index] : 0);
        }
      },
    ),
    settings,
  );
});

test("a division is stable when fed its own result, and scaling moves only one way", () => {
  fc.assert(
    fc.property(
      divider,
      total,
      total,
      candidates,
      fc.boolean(),
      ([strategy, weighted], before, after, list, afresh) => {
        const run = (count, from, avoidDisruption) =>
          divide(dividerOf(strategy, weighted), count, from, avoidDisruption);
        // Afresh, Compact chooses its members anew for each total.
        const avoidDisruption = !afresh || strategy === "Compact";
        const counts = run(before, list, avoidDisruption);
        expect(run(before, holding(list, counts), avoidDisruption)).toEqual(counts);
        for (const [index, count] of run(after, holding(list, counts), avoidDisruption).entries()) {
          expect((count - counts[index]) * (after - before)).toBeGreaterThanOrEqual(-0);
        }
      },
    ),
    settings,
  );
});

test("a new member gets the growth and none of what runs, unless disruption is allowed", () => {
  expect(divide(byWeight, 6, equal(3, 3, 0), true)).toEqual([3, 3, 0]);
  expect(divide(byWeight, 8, equal(3, 3, 0), true)).toEqual([3, 3, 2]);
  expect(divide(byWeight, 6, equal(3, 3, 0), false)).toEqual([2, 2, 2]);
});

const inputs = process.env.SKERRY_TEST_INPUTS;

describe.skipIf(!inputs)("the peers' own figures", () => {
  test("all come out", () => {
    const cases = JSON.parse(readFileSync(join(inputs, "placement-cases.json"), "utf8"));
    expect(cases.length).toBeGreaterThan(60);
    for (const { name, strategy, replicas, clusters, avoidDisruption, expected } of cases) {
      const list = clusters.map(
        ({
          weight = 1,
          minReplicas: min = 0,
          maxReplicas: max = Infinity,
          capacity = Infinity,
          current = 0,
        }) => ({ weight, min, max, capacity, current }),
      );
      const weighted = clusters.some((cluster) => "weight" in cluster);
      expect(divide(dividerOf(strategy, weighted), replicas, list, avoidDisruption), name).toEqual(
        clusters.map((cluster) => expected[cluster.name] ?? 0),
      );
    }
  });
});
