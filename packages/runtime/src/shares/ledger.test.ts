import fc from "fast-check";
import { expect, test } from "vitest";
import { ledgerOf, nextLedger } from "./ledger.ts";

const unitsOf = (length) => Array.from({ length }, (_, index) => `u${index}`);
const heldBy = (ledger, id) => Object.keys(ledger.units).filter((unit) => ledger.units[unit].at === id);

/** A replica that lets go at once of what is to move, unless it is busy. */
function turn(ledger, me, units, { gone = [], isBusy = false } = {}) {
  const working = heldBy(ledger, me).filter((unit) => isBusy || ledger.units[unit].to === me);
  return nextLedger(ledger, { me, gone: new Set(gone), units, working: new Set(working) });
}

function settled(start, replicas, units, gone = []) {
  let ledger = start;
  for (let round = 0; round < 4; round++)
    for (const me of replicas) ledger = turn(ledger, me, units, { gone });
  return ledger;
}

const fleets = [
  fc.uniqueArray(fc.constantFrom("a", "b", "c", "d", "e", "f", "g"), { minLength: 2 }),
  fc.nat(70).map(unitsOf),
];

test("the first replica takes every unit in one write", () => {
  expect(heldBy(turn(ledgerOf(""), "a", unitsOf(3)), "a")).toEqual(unitsOf(3));
});

test("every unit comes to be held, in shares that differ by at most one", () => {
  fc.assert(
    fc.property(...fleets, (replicas, units) => {
      const ledger = settled(ledgerOf(""), replicas, units);
      const sizes = replicas.map((id) => heldBy(ledger, id).length);
      expect(sizes.reduce((sum, size) => sum + size)).toBe(units.length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }),
    { seed: 6 },
  );
});

test("adding or losing a replica moves only that replica's units", () => {
  fc.assert(
    fc.property(...fleets, ([odd, ...others], units) => {
      const without = settled(ledgerOf(""), others, units);
      const added = settled(without, [odd, ...others], units);
      const lost = settled(added, others, units, [odd]);
      for (const id of others) {
        expect(heldBy(without, id)).toEqual(expect.arrayContaining(heldBy(added, id)));
        expect(heldBy(lost, id)).toEqual(expect.arrayContaining(heldBy(added, id)));
      }
    }),
    { seed: 6 },
  );
});

test("a unit is taken from a replica only if that is gone, or has finished with it", () => {
  const name = fc.constantFrom("a", "b", "c", "d");
  const step = fc.record({
    me: name,
    size: fc.nat(9),
    gone: fc.array(name, { maxLength: 1 }),
    isBusy: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
      let ledger = ledgerOf("");
      for (const { me, size, gone, isBusy } of steps) {
        const next = turn(ledger, me, unitsOf(size), { gone, isBusy });
        for (const id of "abcd") {
          if (gone.includes(id) || (id === me && !isBusy)) continue;
          expect(heldBy(next, id)).toEqual(expect.arrayContaining(heldBy(ledger, id)));
        }
        ledger = next;
      }
    }),
    { seed: 6 },
  );
});
