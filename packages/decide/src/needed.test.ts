import { expect, test } from "vitest";
import { isNeededBy } from "./needed.ts";
import { aCluster, aPolicy, only, web } from "./testing.ts";

const ours = aPolicy(only("b"), "ours");
const there = { clusters: [{ name: "a" }] };

test.each([
  ["shares its policy", there, ours, true],
  ["is about to be moved out by another", there, aPolicy(only("b")), true],
  ["is moving out", { ...there, move: { target: [{ name: "b" }] } }, aPolicy({}), true],
  ["is held", { ...there, held: "Cluster a" }, aPolicy({}), true],
  ["has lost its policy", there, aPolicy({ resourceSelectors: [] }), true],
  ["stays by another policy", there, aPolicy({}), false],
  ["has left", { clusters: [{ name: "b" }] }, ours, false],
])("whether configuration waits for a workload that %s", (_, spec, policy, needed) => {
  expect(isNeededBy([{ source: web(1), spec, policies: [policy] }], aCluster("a"), ours)).toBe(needed);
});
