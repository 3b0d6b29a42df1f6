import { CopyStatus } from "@skerry/api";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Workload } from "../contract.ts";
import { workloadOf } from "./workload.ts";

function aPlacement(copies, { spec, status, metadata } = {}) {
  return {
    metadata: { namespace: "shop", name: "web-deployment", generation: 2, ...metadata },
    spec: {
      resource: { apiVersion: "apps/v1", kind: "Deployment", name: "web" },
      clusters: copies.filter(({ state }) => state !== "Removing").map(({ name }) => ({ name, replicas: 2 })),
      ...spec,
    },
    status: { observedGeneration: 2, clusters: copies, ...status },
  };
}
const READY = { name: "a", state: "Ready", status: { readyReplicas: 2 } };

test("a row has a cell for each share, and for each copy that is leaving", () => {
  const copies = [
    { name: "c", state: "Removing" },
    { name: "b", state: "Progressing", status: { replicas: 2 } },
    READY,
  ];
  const shares = ["a", "b", "d"].map((name) => ({ name, replicas: 2 }));
  expect(workloadOf(aPlacement(copies, { spec: { clusters: shares } }), true)).toMatchObject({
    key: "Deployment.apps/shop/web",
    members: [
      { name: "a", replicas: 2, ready: 2, state: "Ready" },
      { name: "b", replicas: 2, ready: 0, state: "Progressing" },
      { name: "c", replicas: undefined, ready: undefined, state: "Removing" },
      { name: "d", replicas: 2, ready: undefined, state: "Pending" },
    ],
  });
});

const unfit = { type: "Fits", status: "False", reason: "NoRoom", message: "no room" };

test.each([
  [[READY], {}, "Healthy", undefined],
  [[READY, { name: "b", state: "Applied" }], {}, "Progressing", "b is Applied"],
  [[READY], { status: { observedGeneration: 1 } }, "Progressing", "the members have not all answered"],
  [[READY], { spec: { move: { target: [] } } }, "Progressing", "it is moving"],
  [[READY], { metadata: { deletionTimestamp: "now" } }, "Progressing", "it is being deleted"],
  [
    [
      { name: "a", state: "Suspended" },
      { name: "b", state: "Pending" },
    ],
    {},
    "Suspended",
    "a is Suspended",
  ],
  [[READY, { name: "b", state: "Refused", message: "quota" }], {}, "Degraded", "b is Refused: quota"],
  [[READY], { status: { conditions: [unfit] } }, "Degraded", "no room"],
  [[], { spec: { frozen: { message: "its policy is gone" } } }, "Degraded", "its policy is gone"],
])("%j with %j is %s", (copies, changes, health, message) => {
  expect(workloadOf(aPlacement(copies, changes), true)).toMatchObject({ health, message });
});

test("a row is Healthy only if every copy has arrived, and keeps to its schema whatever a member reports", () => {
  const copy = fc.record({
    name: fc.constantFrom("a", "b", "c"),
    state: fc.constantFrom(...CopyStatus.shape.state.options),
    message: fc.string({ maxLength: 400, size: "max" }),
    status: fc.record({ readyReplicas: fc.jsonValue({ maxDepth: 1 }) }),
  });
  fc.assert(
    fc.property(fc.uniqueArray(copy, { selector: ({ name }) => name }), (copies) => {
      const row = Workload.parse(workloadOf(aPlacement(copies), true));
      expect(row.health === "Healthy").toBe(
        copies.every(({ state }) => state === "Ready" || state === "Complete"),
      );
      expect(row.message?.length ?? 0).toBeLessThanOrEqual(200);
    }),
    { seed: 1 },
  );
});
