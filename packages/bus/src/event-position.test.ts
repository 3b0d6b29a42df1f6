import { expect, test } from "vitest";
import { nextAfter } from "./event-position.ts";

const at = (sequence, storedAt) => ({ sequence, storedAt });

test.each([
  ["in the stream", at(5, 500), at(1, 100), at(9, 900), 6],
  ["at its end", at(9, 900), at(1, 100), at(9, 900), 10],
  ["that has aged out", at(5, 500), at(7, 700), at(9, 900), 6],
  ["in a stream that was always empty", at(0, 0), at(0, 0), at(0, 0), 1],
  ["beyond the end of a wiped stream", at(5, 500), at(1, 600), at(2, 700), 1],
  ["that a wiped stream has filled again", at(5, 500), at(1, 600), at(9, 900), 1],
])("a reader whose place is %s", (_, place, first, last, next) => {
  expect(nextAfter(place, { first, last })).toBe(next);
});
