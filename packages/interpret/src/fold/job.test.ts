import fc from "fast-check";
import { expect, test } from "vitest";
import { holdsIn } from "../status-fields.ts";
import { indexesIn } from "./indexes.ts";
import { foldJob } from "./job.ts";
import { across, onHub, saying, SILENT } from "./testing.ts";

const at = (second) => `2030-01-01T00:00:0${second}Z`;
const holding = (...types) => types.map((type) => ({ type, status: "True", reason: "Why", message: "so" }));
const COPIES = {
  silent: SILENT,
  new: saying({}),
  suspended: saying({ startTime: at(1), conditions: holding("Suspended") }),
  running: saying({ startTime: at(5), active: 2, ready: 1, terminating: 1, succeeded: 1, failed: 2 }),
  failing: saying({ startTime: at(4), terminating: 1, failed: 3, conditions: holding("FailureTarget") }),
  failed: saying(
    { startTime: at(3), failed: 3, conditions: holding("FailureTarget", "Failed") },
    { state: "Failed" },
  ),
  lost: saying(undefined, { state: "Failed", message: "it was deleted" }),
  complete: saying(
    { startTime: at(2), completionTime: at(3), succeeded: 2, conditions: holding("Complete") },
    { state: "Complete" },
  ),
  completeAndForgotten: saying(undefined, { state: "Complete" }),
};
const SPEC = { completions: 2, backoffLimit: 2 };
const fold = (names, previous = {}, suspend = false, now = new Date(0)) =>
  foldJob(
    onHub({ ...SPEC, suspend }, previous),
    across(
      names.map((name) => COPIES[name]),
      now,
    ),
  );

/** The rules of the API server's `ValidateJobStatusUpdate`. */
function expectAccepted(before, after, suspend) {
  const holds = (type) => holdsIn(after, type);
  for (const count of ["succeeded", "failed"])
    expect(after[count]).toBeGreaterThanOrEqual(before[count] ?? 0);
  for (const type of ["Complete", "Failed", "FailureTarget", "SuccessCriteriaMet"])
    expect(holds(type) || !holdsIn(before, type)).toBe(true);
  if (before.startTime && !suspend) expect(after.startTime).toBe(before.startTime);
  if (before.completionTime) expect(after.completionTime).toBe(before.completionTime);
  expect(after.ready).toBeLessThanOrEqual(after.active);
  expect(after.completionTime >= after.startTime).toBe(holds("Complete"));
  expect(holds("SuccessCriteriaMet")).toBe(holds("Complete"));
  expect(holds("Complete") && holds("FailureTarget")).toBe(false);
  if (holds("Failed")) expect(holds("FailureTarget")).toBe(true);
  if (holds("Failed") || holds("Complete"))
    expect(after).toMatchObject({ active: 0, terminating: 0, startTime: expect.any(String) });
}

test("whatever the members say in whatever order, the server accepts each status, and none flatters", () => {
  const step = fc.tuple(fc.array(fc.constantFrom(...Object.keys(COPIES)), { maxLength: 3 }), fc.boolean());
  const property = fc.property(fc.array(step, { maxLength: 8 }), (history) => {
    let before = {};
    for (const [names, suspend] of history) {
      const after = fold(names, before, suspend);
      expectAccepted(before, after, suspend);
      expect(fold(names, after, suspend, new Date(9000))).toEqual(after);
      if (!holdsIn(before, "FailureTarget") && !holdsIn(before, "Complete"))
        expect(holdsIn(after, "Complete")).toBe(
          names.length > 0 && names.every((name) => name.startsWith("complete")),
        );
      // As Helm 3 reads it.
      expect(after.succeeded >= SPEC.completions).toBe(holdsIn(after, "Complete"));
      if (after.failed > SPEC.backoffLimit) expect(holdsIn(after, "FailureTarget")).toBe(true);
      before = after;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  [["failed", "running"], ["FailureTarget"]],
  [["failing"], ["FailureTarget"]],
  [
    ["failed", "complete"],
    ["FailureTarget", "Failed"],
  ],
  [
    ["lost", "silent"],
    ["FailureTarget", "Failed"],
  ],
  [["complete", "silent"], []],
  [
    ["complete", "complete"],
    ["SuccessCriteriaMet", "Complete"],
  ],
])("copies that are %j give the conditions %j", (names, types) => {
  expect(fold(names).conditions.map(({ type }) => type)).toEqual(types);
});

test("a Job that is resumed loses its condition, and starts anew", () => {
  const suspended = fold(["suspended", "complete"], { startTime: at(0) }, true);
  expect(suspended).toMatchObject({ startTime: undefined, conditions: [{ type: "Suspended" }] });
  expect(fold(["running", "suspended"], suspended)).toMatchObject({ startTime: at(5), conditions: [] });
});

test("an index is complete when it is in every member, and failed when it is in one", () => {
  const spec = { completionMode: "Indexed", completions: 9, backoffLimitPerIndex: 0 };
  const parts = [
    saying({ completedIndexes: "0-5,7" }),
    saying({ completedIndexes: "0,2-8", failedIndexes: "1" }),
  ];
  expect(foldJob(onHub(spec, {}), across(parts))).toMatchObject({
    completedIndexes: "0,2-5,7",
    failedIndexes: "1",
  });
  expect(foldJob(onHub(spec, { completedIndexes: "0" }), across([...parts, SILENT])).completedIndexes).toBe(
    "0",
  );
});

test("sets of indexes combine as sets do", () => {
  const expand = (text) =>
    text
      .split(",")
      .filter(Boolean)
      .flatMap((range) => {
        const [first, last = first] = range.split("-").map(Number);
        return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
      });
  const sets = fc.array(fc.uniqueArray(fc.nat(12)), { minLength: 1, maxLength: 4 });
  const property = fc.property(sets, fc.integer({ min: 1, max: 4 }), fc.nat(14), (all, quorum, limit) => {
    const texts = all.map((set) => indexesIn([set.join()], 1, Infinity));
    const expected = [...Array(limit).keys()].filter(
      (index) => all.filter((set) => set.includes(index)).length >= quorum,
    );
    expect(expand(indexesIn(texts, quorum, limit))).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
