import { expect, test } from "vitest";
import { Freshness, STALE_MS } from "./freshness.ts";
import { Sample, sumPods } from "./sum-pods.ts";

const time = (seconds) => new Date(1000 * seconds).toISOString();
const container = (name, cpu, rest = {}) => ({ name, resources: { requests: cpu ? { cpu } : {} }, ...rest });

function pod({ phase = "Running", ready = "True", since = 5, metadata = {}, spec = {} } = {}) {
  return {
    metadata: { name: "web", ...metadata },
    spec: { containers: [container("app", "1"), container("proxy", "100m")], ...spec },
    status: {
      phase,
      startTime: time(0),
      conditions: [{ type: "Ready", status: ready, lastTransitionTime: time(since) }],
    },
  };
}

function sampledAt(seconds) {
  const containers = [
    { name: "app", usage: { cpu: "499000001n", memory: "1Ki" } },
    { name: "proxy", usage: { cpu: "20m", memory: "1Ki" } },
  ];
  const sample = { metadata: { name: "web" }, timestamp: time(seconds), window: "1m0.5s", containers };
  return new Map([["web", Sample.parse(sample)]]);
}

const CPU = { resource: "cpu" };

test.each([
  ["a ready pod", pod(), sampledAt(100), "measured"],
  ["one without a sample", pod(), new Map(), "unmeasured"],
  ["one whose sample began before it was ready", pod(), sampledAt(60), "unmeasured"],
  [
    "one whose sample lacks a container",
    pod({ spec: { containers: [container("app"), container("db")] } }),
    sampledAt(100),
    "unmeasured",
  ],
  ["a pending one", pod({ phase: "Pending" }), new Map(), "unready"],
  ["one that is starting", pod({ ready: "False", since: 50 }), sampledAt(100), "unready"],
  ["one that never was ready", pod({ ready: "False" }), sampledAt(1000), "unready"],
  ["one that load has made unready", pod({ ready: "False", since: 900 }), sampledAt(1000), "measured"],
  ["a failed one", pod({ phase: "Failed" }), sampledAt(100), undefined],
  ["a terminating one", pod({ metadata: { deletionTimestamp: time(90) } }), sampledAt(100), undefined],
])("for CPU, %s", (_, given, samples, group) => {
  expect(Object.entries(sumPods([given], samples, CPU)).find(([, { pods }]) => pods > 0)?.[0]).toBe(group);
});

test("readiness does not matter for memory", () => {
  const { measured } = sumPods([pod({ ready: "False" })], sampledAt(10), { resource: "memory" });
  expect(measured).toMatchObject({ pods: 1, usage: 2048 });
});

test("no memory at all is a missing sample, and no CPU is an idle pod", () => {
  const containers = ["app", "proxy"].map((name) => ({ name, usage: { cpu: "0", memory: "0" } }));
  const zeros = new Map([
    ["web", Sample.parse({ metadata: { name: "web" }, timestamp: time(100), containers })],
  ]);
  expect(sumPods([pod()], zeros, { resource: "memory" }).unmeasured.pods).toBe(1);
  expect(sumPods([pod()], zeros, CPU).measured.pods).toBe(1);
});

test("a gauge covers whole pods, or one container", () => {
  const measure = (gauge) => sumPods([pod(), pod()], sampledAt(100), gauge);
  expect(measure(CPU).measured).toEqual({ pods: 2, requests: 2200, usage: 1040 });
  expect(measure({ ...CPU, container: "proxy" }).measured).toEqual({ pods: 2, requests: 200, usage: 40 });
  expect(measure({ ...CPU, container: "typo" })).toMatchObject({
    unmeasured: { pods: 2 },
    withoutRequest: "typo",
  });
});

test("requests include sidecars, and a pod's own replace its containers'", () => {
  const measure = (spec) => sumPods([pod({ spec })], sampledAt(100), CPU);
  const initContainers = [container("setup"), container("mesh", "50m", { restartPolicy: "Always" })];
  const containers = [container("app", "1"), container("proxy")];

  expect(measure({ initContainers }).measured.requests).toBe(1150);
  expect(measure({ containers }).withoutRequest).toBe("proxy");
  expect(measure({ containers, resources: { requests: { cpu: "2" } } })).toEqual({
    ...measure({}),
    measured: { pods: 1, requests: 2000, usage: 520 },
  });
});

test("a sample is stale when it stops changing, whatever time it claims", () => {
  const freshness = new Freshness();
  const kept = (claimed, now) => freshness.sift(sampledAt(claimed), now).size;
  expect([kept(7, 0), kept(7, STALE_MS - 1), kept(7, STALE_MS), kept(3, STALE_MS + 1)]).toEqual([1, 1, 0, 1]);
});
