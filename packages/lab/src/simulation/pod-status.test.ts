import fc from "fast-check";
import { expect, test } from "vitest";
import { isBroken, nextStatus, Pod } from "./pod-status.ts";

const HERE = { podIP: "10.244.0.1", hostIP: "192.0.2.1", now: "2030-01-01T00:00:00Z" };
const SCHEDULED = { type: "PodScheduled", status: "True" };

const container = fc.record({ name: fc.string(), image: fc.constantFrom("a:1", "a:2", "b", "a:broken") });
const pods = fc
  .record({
    metadata: fc.record({ ownerReferences: fc.subarray([{ kind: "Job" }, { kind: "ReplicaSet" }]) }),
    spec: fc.record({
      containers: fc.array(container, { minLength: 1, maxLength: 3 }),
      initContainers: fc.array(container, { maxLength: 2 }),
    }),
  })
  .map((pod) =>
    Pod.parse({ ...pod, status: { phase: "Pending", qosClass: "Burstable", conditions: [SCHEDULED] } }),
  );

const settle = (pod: Pod): Pod => ({ ...pod, status: nextStatus(pod, HERE) ?? pod.status });
const isReady = ({ status }: Pod) => status.conditions.some((c) => c.type === "Ready" && c.status === "True");

test.each([
  ["web:broken", true],
  ["registry.test:5000/web:broken@sha256:00", true],
  ["broken", false],
  ["broken/web:1", false],
  ["web:broken-fixed", false],
])("%s is broken: %s", (image, expected) => {
  expect(isBroken(image)).toBe(expected);
});

test("one write settles a pod, and keeps what others wrote", () => {
  const property = fc.property(pods, (pod) => {
    const settled = settle(pod);

    expect(nextStatus(settled, { ...HERE, now: "2031-01-01T00:00:00Z" })).toBeUndefined();
    expect(settled.status.qosClass).toBe("Burstable");
    expect(settled.status.conditions).toContainEqual(SCHEDULED);
  });
  fc.assert(property, { seed: 1 });
});

test("a pod with a broken image stays Pending; any other succeeds if it is a Job's, or else is Ready", () => {
  const property = fc.property(pods, (pod) => {
    const broken = JSON.stringify(pod.spec).includes("a:broken");
    const ofJob = pod.metadata.ownerReferences.some(({ kind }) => kind === "Job");

    expect(settle(pod).status.phase).toBe(broken ? "Pending" : ofJob ? "Succeeded" : "Running");
    expect(isReady(settle(pod))).toBe(!broken && !ofJob);
  });
  fc.assert(property, { seed: 1 });
});

test("a pod whose image is edited in place breaks and recovers", () => {
  const withImage = (image: string, status: object) =>
    settle(Pod.parse({ metadata: {}, spec: { containers: [{ name: "main", image }] }, status }));

  const broken = withImage("a:broken", withImage("a:1", { phase: "Pending" }).status);
  expect([broken.status.phase, isReady(broken)]).toEqual(["Running", false]);
  expect(isReady(withImage("a:2", broken.status))).toBe(true);
});
