import { expect, test } from "vitest";
import { nextStatus } from "./status.ts";

const metrics = [
  { gauge: { resource: "cpu" }, unit: "utilization", target: 60 },
  { unsupported: "External" },
  { gauge: { resource: "memory", container: "db" }, unit: "amount", target: 2 ** 30 },
];
const accountOf = (utilization, bytes, rest = {}) => ({
  currentReplicas: 3,
  desiredReplicas: 3,
  findings: [{ type: "ScalingActive", status: "True", reason: "ValidMetricFound", message: "" }],
  readings: [{ amount: 10 * utilization, utilization }, undefined, { amount: bytes }],
  ...rest,
});
const stored = nextStatus(undefined, metrics, accountOf(50, 2 ** 29, { lastScaleTime: "then" }), new Date(0));
const next = (...given) => nextStatus(stored, metrics, accountOf(...given), new Date(60_000));

test("each metric has an entry at its own position", () => {
  expect(stored.currentMetrics).toEqual([
    {
      type: "Resource",
      resource: { name: "cpu", current: { averageValue: "500m", averageUtilization: 50 } },
    },
    { type: "" },
    {
      type: "ContainerResource",
      containerResource: { name: "memory", container: "db", current: { averageValue: "512Mi" } },
    },
  ]);
});

test("a reading that wobbles is not written", () => {
  expect(next(53, 2 ** 29 + 2 ** 20)).toBeUndefined();
});

test("one that moves or goes is, and so is a new count, with the earlier times kept", () => {
  const kept = { lastScaleTime: "then", conditions: [{ lastTransitionTime: "1970-01-01T00:00:00Z" }] };
  expect(next(54, 2 ** 29)).toMatchObject(kept);
  expect(next(50, 2 ** 30)).toMatchObject(kept);
  expect(next(50, 2 ** 29, { readings: [] })).toMatchObject(kept);
  expect(next(50, 2 ** 29, { desiredReplicas: 4 })).toMatchObject(kept);
});
