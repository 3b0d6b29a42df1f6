import { expect, test } from "vitest";
import { LOAD_PREFIX, loadsOf } from "./load.ts";
import { usageOf } from "./usage.ts";

const object = (name, metadata) => ({
  apiVersion: "v1",
  kind: "Any",
  metadata: { name, uid: name, resourceVersion: "1", ...metadata },
});

const pod = (name, workload, { ready = "True", phase = "Running" } = {}) => ({
  ...object(name, {
    labels: { "pod-template-hash": "abc", tier: "front" },
    ownerReferences: [{ kind: "ReplicaSet", controller: true, name: `${workload}-abc` }],
  }),
  spec: { containers: ["app", "proxy"].map((container) => ({ name: container, image: "app:1" })) },
  status: { phase, conditions: [{ type: "Ready", status: ready }] },
});

const PODS = [
  pod("a", "web"),
  pod("b", "web"),
  pod("unready", "web", { ready: "False" }),
  pod("pending", "web", { ready: "False", phase: "Pending" }),
  pod("other", "web-admin"),
];

function cpuUnder(loads: Record<string, string>) {
  const annotations = Object.fromEntries(Object.entries(loads).map(([k, v]) => [LOAD_PREFIX + k, v]));
  return Object.fromEntries(
    usageOf(PODS, loadsOf(object("shop", { annotations }))).map(({ pod, containers }) => [
      pod.metadata.name,
      containers.map(({ usage }) => usage.cpu),
    ]),
  );
}

test("a total is shared among the workload's ready pods", () => {
  expect(cpuUnder({ web: "total: {cpu: 3}" })).toEqual({
    a: [1.5, 0],
    b: [1.5, 0],
    unready: [0, 0],
    other: [0, 0],
  });
});

test("loads add up, and may choose by label and by container", () => {
  expect(
    cpuUnder({ web: "each: {cpu: 1}", x: "{each: {cpu: 250m}, labels: {tier: front}, container: proxy}" }),
  ).toEqual({ a: [1, 0.25], b: [1, 0.25], unready: [1, 0.25], other: [0, 0.25] });
});

test("absent metrics are not zeros", () => {
  expect(cpuUnder({ web: "absent: true" })).toEqual({ other: [0, 0] });
});

test.each(["", "3", "{", "totl: {cpu: 1}", "each: {cpu: -1}"])("%j is refused by name", (text) => {
  expect(() => cpuUnder({ web: text })).toThrow("load.skerry.dev/web of the namespace shop is wrong");
});
