import { expect, test } from "vitest";
import { parseQuantity } from "./quantity.ts";

test.each([
  ["0.5", 0.5],
  [0.5, 0.5],
  [".5", 0.5],
  ["5.", 5],
  ["500m", 0.5],
  ["+2", 2],
  ["-1500m", -1.5],
  ["-0", 0],
  ["1e3", 1000],
  ["1E3", 1000],
  ["1E", 1e18],
  ["12e-1", 1.2],
  [1e-7, 1e-7],
  ["1k", 1000],
  ["1Ki", 1024],
  ["1.5Gi", 1.5 * 2 ** 30],
  ["250u", 0.00025],
  ["0.1n", 1e-9],
  ["1e-999999999", 1e-9],
  ["1e999999999", 2 ** 63],
  [{ $int64: "9007199254740994" }, 9_007_199_254_740_994],
])("%j is %d", (text, value) => {
  expect(parseQuantity(text)).toBe(value);
});

test.each([
  [""],
  ["."],
  ["Gi"],
  ["1K"],
  ["1ki"],
  ["1GB"],
  ["1 Gi"],
  ["1e"],
  ["1e1.5"],
  ["1e3m"],
  ["0x10"],
  ["1,5"],
  [Number.NaN],
  [Infinity],
  [null],
  [true],
  [["1"]],
])("%j is no quantity", (value) => {
  expect(parseQuantity(value)).toBeUndefined();
});
