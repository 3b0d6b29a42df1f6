import fc from "fast-check";
import { expect, test } from "vitest";
import { isContinued } from "./is-continued.ts";

const OLD = ["a", "b", "c", "d", "e"];
const NOTED = { revision: "5", count: OLD.length };
const step = fc.record({ key: fc.constantFrom(...OLD, "x", "y"), exists: fc.boolean() });

/** The old objects are there at the note. The records follow so many of the steps, and the server tells of so many. */
function afterwards(steps, followed, told) {
  const stored = new Map(OLD.map((key, index) => [key, String(index + 1)]));
  const changes = new Map();
  for (const [index, { key, exists }] of steps.entries()) {
    const resourceVersion = String(6 + index);
    if (index < told)
      changes.set(key, { object: { metadata: { resourceVersion } }, existed: OLD.includes(key), exists });
    if (index >= followed) continue;
    if (exists) stored.set(key, resourceVersion);
    else stored.delete(key);
  }
  return { stored, changes };
}

test("records that got any way past the note are continued, unless the bus has lost or gained one", () => {
  fc.assert(
    fc.property(fc.array(step), fc.nat(10), fc.constantFrom(...OLD), (steps, followed, lost) => {
      const { stored, changes } = afterwards(steps, followed, Infinity);
      // An object that is made again looks like one whose deletion the server has yet to see.
      fc.pre(OLD.every((key) => stored.has(key) || !changes.get(key).exists));
      expect(isContinued(NOTED, stored, changes)).toBe(true);
      expect(isContinued(NOTED, new Map([...stored, ["ghost", "1"]]), changes)).toBe(false);
      stored.delete(lost);
      expect(isContinued(NOTED, stored, changes)).toBe(changes.get(lost)?.exists === false);
    }),
    { seed: 1, numRuns: 500 },
  );
});

const [edit, deletion] = [true, false].map((exists) => ({ key: "a", exists }));

test.each([
  ["an edit", [edit]],
  ["a deletion", [deletion]],
  ["a creation", [{ key: "x", exists: true }]],
  ["a second edit", [edit, edit]],
  ["a deletion after an edit", [edit, deletion]],
])("a server that has yet to see %s which the bus has does not continue it", (_, steps) => {
  const { stored, changes } = afterwards(steps, Infinity, steps.length - 1);
  expect(isContinued(NOTED, stored, changes)).toBe(false);
});
