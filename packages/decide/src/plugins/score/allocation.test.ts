import { expect, test } from "vitest";
import { balancedAllocation, leastAllocated, mostAllocated } from "./allocation.ts";

test.each([
  [[0.2, 0.2], 80, 20, 100],
  [[0.1, 0.9], 50, 50, 60],
  [[], 0, 0, 0],
])("a load of %j scores %i as least, %i as most and %i as balanced", (load, ...scores) => {
  expect([leastAllocated, mostAllocated, balancedAllocation].map((score) => score({}, load))).toEqual(scores);
});
