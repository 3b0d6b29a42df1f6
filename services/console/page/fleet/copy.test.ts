import fc from "fast-check";
import { expect, test } from "vitest";
import { NO_COPY, withChange } from "./copy.ts";

const key = fc.constantFrom("a", "b", "c", "d");
const change = fc.record(
  {
    reset: fc.boolean(),
    partial: fc.boolean(),
    workloads: fc.array(fc.record({ key, message: fc.string() })),
    removed: fc.array(key),
  },
  { requiredKeys: [] },
);

test("each row is the very one that was last sent, unless it was removed or reset since", () => {
  fc.assert(
    fc.property(fc.array(change), key, (changes, name) => {
      const sentIn = (one) => one?.workloads?.findLast((row) => row.key === name);
      const last = changes.findLast((one) => one.reset || one.removed?.includes(name) || sentIn(one));
      expect(changes.reduce(withChange, NO_COPY).latest.workloads.get(name)).toBe(sentIn(last));
    }),
    { seed: 1 },
  );
});

test("only a whole copy is shown, and later changes leave it as it was", () => {
  fc.assert(
    fc.property(fc.array(change), (changes) => {
      const whole = changes.slice(0, changes.findLastIndex(({ partial }) => !partial) + 1);
      const expected =
        whole.length > 0 ? structuredClone(whole.reduce(withChange, NO_COPY).latest) : undefined;
      expect(changes.reduce(withChange, NO_COPY).shown).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test("a change of the members keeps the rest, so that no row is sorted again", () => {
  const before = withChange(NO_COPY, { overview: { user: "dev" }, workloads: [{ key: "a" }] });
  const { shown } = withChange(before, { members: [{ name: "m" }], workloads: [], removed: [] });
  expect(shown).toMatchObject({ overview: { user: "dev" }, members: [{ name: "m" }] });
  expect(shown.workloads).toBe(before.shown.workloads);
});
