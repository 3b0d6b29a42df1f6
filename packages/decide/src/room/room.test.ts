import { builtInTypes } from "@skerry/interpret";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { aSource, podsOf } from "../testing.ts";
import { workloadOf } from "../workload.ts";
import { Room } from "./room.ts";
import { stockOfRecords, stockOfStatus } from "./stock.ts";

const aPod = (cpu, more) => workloadOf(builtInTypes.read(aSource("Deployment", podsOf(cpu, more)))).pod;
const aNode = (name, free, more = {}) => ({
  type: "node",
  name,
  labels: {},
  taints: [],
  allocatable: { cpu: 16_000, pods: 110 },
  used: { cpu: 16_000 - free * 1000 },
  ...more,
});
const aRoom = (...records) => new Room(stockOfRecords(records));
const NONE = { count: 0 };

test("pods fit node by node, by their scarcest resource", () => {
  const gpu = { allocatable: { cpu: 16_000, pods: 110, "example.test/gpu": 2 } };
  const room = aRoom(aNode("a", 8), aNode("b", 8, gpu), aNode("c", -1));
  expect(["12", "5", "0"].map((cpu) => room.capacityFor("w", aPod(cpu), NONE))).toEqual([0, 2, 330]);
  const containers = [{ resources: { limits: { "example.test/gpu": 1 } } }];
  expect(room.capacityFor("w", aPod("1", { containers }), NONE)).toBe(2);
  expect([room.couldHost(aPod("12")), room.couldHost(aPod("20"))]).toEqual([true, false]);
});

describe("a pod uses only the nodes that admit it", () => {
  const room = aRoom(
    aNode("a", 1, { labels: { disk: "ssd", cores: "8" } }),
    aNode("b", 2, { labels: { cores: "32" } }),
    aNode("c", 4, { taints: [{ key: "gpu", effect: "NoSchedule" }] }),
    aNode("d", 8, { taints: [{ key: "old", effect: "PreferNoSchedule" }] }),
  );
  const terms = (...nodeSelectorTerms) => ({
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
  });
  const expression = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });

  test.each([
    [{}, 11],
    [{ tolerations: [{ operator: "Exists" }] }, 15],
    [{ nodeSelector: { disk: "ssd" } }, 1],
    [{ nodeName: "b" }, 2],
    [terms(expression("cores", "Gt", "8")), 2],
    [terms(expression("cores", "Lt", "9"), expression("cores", "DoesNotExist")), 9],
    [terms({ matchFields: [{ key: "metadata.name", operator: "NotIn", values: ["d"] }] }), 3],
    [terms({}), 0],
  ])("%j", (spec, capacity) => expect(room.capacityFor("w", aPod("1", spec), NONE)).toBe(capacity));
});

test("a workload is credited with what it runs and has reserved, and others are not", () => {
  const [room, pod] = [aRoom(aNode("a", 4)), aPod("1")];
  room.reserve("w", pod, 3);
  expect([room.capacityFor("w", pod, { count: 12 }), room.capacityFor("other", pod, NONE)]).toEqual([16, 1]);
  room.reserve("w", pod, 9);
  expect([room.capacityFor("w", pod, { count: 12 }), room.capacityFor("other", pod, NONE)]).toEqual([16, 0]);
  expect(room.capacityAfterChange("w", aPod("8"), { count: 12, nodes: { a: { cpu: 12_000 } } })).toBe(2);
  room.reserve("w", undefined, 0);
  expect(room.capacityFor("other", pod, NONE)).toBe(4);
});

test("a quota counts the pods of its namespace and scopes, reserved ones too", () => {
  const quota = (namespace, left, ...scopes) => ({ type: "quota", namespace, left, scopes });
  const high = { scopeName: "PriorityClass", operator: "In", values: ["high"] };
  const room = aRoom(
    aNode("a", 16),
    quota("shop", { "requests.cpu": 5000 }),
    quota("shop", { pods: 1 }, high),
    quota("other", { pods: 0 }),
  );
  expect(room.capacityFor("w", aPod("1", { priorityClassName: "high" }), NONE)).toBe(1);
  room.reserve("other", aPod("2"), 1);
  expect(room.capacityFor("w", aPod("1"), NONE)).toBe(3);
});

test("a Cluster's totals admit any pod, and limit only what they name", () => {
  const room = new Room(stockOfStatus({ available: { cpu: "2500m" } }));
  expect(room.capacityFor("w", aPod("0.5", { nodeSelector: { any: "thing" } }), NONE)).toBe(5);
  const containers = [{ resources: { requests: { "example.test/gpu": 1 } } }];
  expect(room.capacityFor("w", aPod("1", { containers }), NONE)).toBe(0);
});

test("workloads that each reserve what they were told fits are never promised more than is free", () => {
  const asks = fc.array(fc.tuple(fc.integer({ min: 1, max: 6 }), fc.nat(9)));
  fc.assert(
    fc.property(fc.array(fc.nat(16), { maxLength: 5 }), asks, (free, workloads) => {
      const room = aRoom(...free.map((cpu, index) => aNode(`n${index}`, cpu)));
      let left = free.reduce((sum, cpu) => sum + cpu, 0);
      for (const [index, [cpu, wanted]] of workloads.entries()) {
        const granted = Math.min(wanted, room.capacityFor(`w${index}`, aPod(String(cpu)), NONE));
        room.reserve(`w${index}`, aPod(String(cpu)), granted);
        left -= granted * cpu;
      }
      expect(room.capacityFor("last", aPod("1"), NONE)).toBe(left);
    }),
    { seed: 1 },
  );
});
