import { amountsOf } from "@skerry/kube";
import fc from "fast-check";
import { expect, test } from "vitest";
import { resourcesOf } from "./resources.ts";

const node = (name, cpu, used = 0, { labels = {}, taints = [] } = {}) => ({
  name,
  labels: { hostname: name, ...labels },
  taints,
  allocatable: { cpu: cpu * 1000 },
  used: { cpu: used * 1000 },
});
const many = (count, make) => Array.from({ length: count }, (_, index) => make(`node-${index}`, index));

test("a member without nodes has zero of everything", () => {
  const zero = { cpu: "0", memory: "0", pods: "0" };
  expect(resourcesOf([], [])).toEqual({ allocatable: zero, available: zero, nodes: [] });
});

test("the totals leave out nodes that repel pods, and an overcommitted node takes nothing from the rest", () => {
  const tainted = (effect) => node(effect, 8, 0, { taints: [{ key: "k", effect }] });
  const nodes = [node("full", 4, 6), ...["NoSchedule", "NoExecute", "PreferNoSchedule"].map(tainted)];
  const resources = resourcesOf(nodes, []);
  expect(resources).toMatchObject({ allocatable: { cpu: "12" }, available: { cpu: "8" } });
  expect(resources.nodes.map(({ name }) => name)).toEqual([
    "NoExecute",
    "NoSchedule",
    "PreferNoSchedule",
    "full",
  ]);
});

test("in a large member, empty nodes stay apart from full ones, and a lone node keeps its label", () => {
  const nodes = [
    ...many(80, (name, index) => node(name, 16, index < 10 ? 0 : 15)),
    node("gpu", 8, 0, { labels: { gpu: "yes" } }),
  ];
  const groups = resourcesOf(nodes, []).nodes;
  expect(groups[0]).toEqual({ count: 10, allocatable: { cpu: "16" }, available: { cpu: "16" } });
  expect(groups.at(-1)).toMatchObject({ count: 1, name: "gpu", labels: { gpu: "yes" } });
});

test("a namespace has the least that its unscoped quotas have left", () => {
  const quota = (left, scopes = []) => ({ namespace: "shop", left, scopes });
  const quotas = [
    quota({ "requests.cpu": 500, pods: -1 }),
    quota({ "requests.cpu": 900 }),
    quota({ "requests.cpu": 0 }, [{}]),
  ];
  expect(resourcesOf([], quotas).quotas).toEqual([
    { namespace: "shop", available: { "requests.cpu": "500m", pods: "0" } },
  ]);
});

test("groups are few, hold every node, promise no room that is not there, and ignore the nodes' order", () => {
  const shape = fc.record({ used: fc.nat(20), zone: fc.nat(2), rack: fc.nat(60) });
  fc.assert(
    fc.property(fc.array(shape, { maxLength: 300, size: "max" }), (shapes) => {
      const nodes = many(shapes.length, (name, index) => {
        const { used, zone, rack } = shapes[index];
        return node(name, 16, used, { labels: { zone: `${zone}`, rack: `${rack}` } });
      });
      const resources = resourcesOf(nodes, []);
      const sum = (of) => resources.nodes.reduce((total, group) => total + group.count * of(group), 0);
      const lost = amountsOf(resources.available).cpu - sum(({ available }) => amountsOf(available).cpu);

      expect(resources.nodes.length).toBeLessThanOrEqual(64);
      expect(sum(() => 1)).toBe(nodes.length);
      expect(lost).toBeGreaterThanOrEqual(0);
      expect(lost).toBeLessThanOrEqual(nodes.length);
      expect(resourcesOf(nodes.toReversed(), [])).toEqual(resources);
    }),
    { seed: 1 },
  );
});
