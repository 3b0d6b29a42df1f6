import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { podLimits, podRequests } from "./pod-resources.ts";

const asking = (cpu, name = "app") => ({ name, resources: { requests: { cpu } } });
const sidecar = (cpu) => ({ ...asking(cpu, "proxy"), restartPolicy: "Always" });
const cpuOf = (spec, status?) => podRequests(spec, status).cpu;

test("containers add up, with the overhead, and a zero is left out", () => {
  const spec = { containers: [asking("1"), asking("250m")], overhead: { cpu: "100m", memory: "0" } };
  expect(podRequests(spec)).toEqual({ cpu: 1350, pods: 1 });
});

test("an init container runs beside only the sidecars that come before it", () => {
  const containers = [asking(1)];
  expect(cpuOf({ containers, initContainers: [asking(4), asking(3)] })).toBe(4000);
  expect(cpuOf({ containers, initContainers: [sidecar(2), asking(4)] })).toBe(6000);
  expect(cpuOf({ containers, initContainers: [asking(4), sidecar(2)] })).toBe(4000);
  expect(cpuOf({ containers, initContainers: [asking(2), sidecar(2)] })).toBe(3000);
});

test("a limit stands in for a missing request, but not for a request of zero", () => {
  const resources = { requests: { cpu: 0 }, limits: { cpu: 2, "example.com/gpu": 1 } };
  expect(podRequests({ containers: [{ resources }] })).toEqual({ "example.com/gpu": 1, pods: 1 });
});

test("a pod's own request replaces its containers', and its limit stands in where they have none", () => {
  const containers = [asking(1)];
  expect(cpuOf({ containers, resources: { requests: { cpu: 3 } }, overhead: { cpu: 1 } })).toBe(4000);
  expect(podRequests({ containers, resources: { limits: { cpu: 3, memory: "1Ki" } } })).toEqual({
    cpu: 1000,
    memory: 1024,
    pods: 1,
  });
});

describe("during a resize", () => {
  const conditions = [{ type: "PodResizePending", status: "True", reason: "Infeasible" }];
  const containerStatuses = [asking(2)];

  test("a pod holds the most of what it asks for, was granted and runs with", () => {
    expect(cpuOf({ containers: [asking(1)] }, { containerStatuses })).toBe(2000);
    expect(cpuOf({ containers: [asking(3)] }, { containerStatuses })).toBe(3000);
    const granted = [{ ...asking(2), allocatedResources: { cpu: 5 } }];
    expect(cpuOf({ containers: [asking(1)] }, { containerStatuses: granted })).toBe(5000);
  });

  test("CPU that moves from one container to another counts once", () => {
    const status = { containerStatuses: [asking(3, "a"), asking(1, "b")] };
    expect(cpuOf({ containers: [asking(1, "a"), asking(3, "b")] }, status)).toBe(4000);
  });

  test("what can never be granted does not count", () => {
    expect(cpuOf({ containers: [asking(99)] }, { containerStatuses, conditions })).toBe(2000);
    expect(cpuOf({ containers: [asking(99)] }, { containerStatuses, resize: "Infeasible" })).toBe(2000);
    expect(cpuOf(asking(99), { ...asking(2), conditions })).toBe(2000);
  });
});

test("overhead is added only to the limits that are set", () => {
  const containers = [{ resources: { limits: { cpu: 1 } } }, asking(5)];
  expect(podLimits({ containers, overhead: { cpu: "100m", memory: "1Mi" } })).toEqual({ cpu: 1100 });
  expect(podLimits({ containers, resources: { limits: { cpu: 8 } } })).toEqual({ cpu: 8000 });
});

test("a pod costs no less than its largest container, and no more than all of them", () => {
  const cpus = fc.array(fc.integer({ min: 1, max: 64 }), { minLength: 1 });
  fc.assert(
    fc.property(cpus, cpus, (main, first) => {
      const initContainers = first.map((cpu) => (cpu % 2 ? sidecar(cpu) : asking(cpu)));
      const cost = cpuOf({ containers: main.map((cpu) => asking(cpu)), initContainers }) / 1000;
      expect(cost).toBeGreaterThanOrEqual(Math.max(...main, ...first));
      expect(cost).toBeLessThanOrEqual([...main, ...first].reduce((a, b) => a + b));
    }),
    { seed: 1 },
  );
});

test("anything at all costs one pod", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), (spec, status) => podRequests(spec, status).pods === 1),
    { seed: 1 },
  );
});
