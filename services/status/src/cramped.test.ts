import { expect, test } from "vitest";
import { crampedOf } from "./cramped.ts";

const spec = { beyondRoom: [{ name: "a", replicas: 2 }] };

test.each([
  ["before any pod exists", { name: "a", replicas: 5 }, {}, 2],
  ["when one has found a node", { name: "a", replicas: 5 }, { tally: { bound: 4 } }, 1],
  [
    "when all are ready, though no pods are counted",
    { name: "a", replicas: 5 },
    { seen: { copy: { status: { readyReplicas: 5 } } } },
    0,
  ],
  ["when a Job has finished", { name: "a" }, { seen: { copy: { status: { succeeded: 1 } } } }, 0],
  ["in a member that had room", { name: "b", replicas: 5 }, {}, 0],
])("replicas without room %s", (_, share, facts, cramped) => {
  expect(crampedOf(spec, share, facts)).toBe(cramped);
});
