import fc from "fast-check";
import { expect, test } from "vitest";
import { drawnRows, moved } from "./geometry.ts";

const EXTENT = { rows: 100, columns: 6, page: 20 };
const MOVES = [
  ["ArrowUp", 49, 3],
  ["ArrowDown", 51, 3],
  ["ArrowLeft", 50, 2],
  ["ArrowRight", 50, 4],
  ["PageUp", 30, 3],
  ["PageDown", 70, 3],
  ["Home", 0, 0],
  ["End", 99, 3],
];

test.each(MOVES)("from row 50 and column 3, %s goes to %i and %i", (key, row, column) => {
  expect(moved({ row: 50, column: 3 }, key, EXTENT)).toEqual({ row, column });
});

test.each(["Tab", "Enter", "j"])("%s is left to others", (key) => {
  expect(moved({ row: 0, column: 0 }, key, EXTENT)).toBeUndefined();
});

const count = (max) => fc.integer({ min: 1, max });

test("no keys take the cursor off the grid", () => {
  const extents = fc.record({ rows: count(30), columns: count(5), page: count(40) });
  fc.assert(
    fc.property(extents, fc.array(fc.constantFrom(...MOVES)), (extent, moves) => {
      const { row, column } = moves.reduce((at, [key]) => moved(at, key, extent), { row: 0, column: 0 });
      expect([row >= 0, row < extent.rows, column >= 0, column < extent.columns]).not.toContain(false);
    }),
    { seed: 1 },
  );
});

test("the rows in sight and the cursor's are drawn once, in order, and few others, even in a list that shrank", () => {
  fc.assert(
    fc.property(count(5000), count(60), fc.nat(6000), fc.nat(), (rows, page, first, anywhere) => {
      const cursor = anywhere % rows;
      const drawn = drawnRows(first, { rows, page }, cursor);
      const top = Math.max(0, Math.min(first, rows - page));
      const inSight = Array.from({ length: Math.min(page + 1, rows - top) }, (_, index) => top + index);

      expect(drawn).toEqual(expect.arrayContaining([...inSight, cursor]));
      expect(drawn.every((row, index) => row < rows && row > (drawn[index - 1] ?? -1))).toBe(true);
      expect(drawn.length).toBeLessThan(page + 15);
    }),
    { seed: 1 },
  );
});
