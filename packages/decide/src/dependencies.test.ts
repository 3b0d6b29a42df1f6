import { builtInTypes } from "@skerry/interpret";
import { expect, test } from "vitest";
import { dependenciesIn } from "./dependencies.ts";

const reading = builtInTypes.read({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { namespace: "shop", name: "web" },
  spec: {
    template: { spec: { containers: [{ name: "web", envFrom: [{ configMapRef: { name: "new" } }] }] } },
  },
});

test.each([
  ["careful", undefined],
  [undefined, ["a"]],
])(
  "with the strategy %s, an edit that also reaches a new member sends what it drops to %j",
  (rolloutStrategy, clusters) => {
    const before = { clusters: [{ name: "a" }], dependencies: [{ kind: "ConfigMap", name: "old" }] };
    const spec = { clusters: [{ name: "a" }, { name: "b" }], policy: { rules: { rolloutStrategy } } };
    const world = { isExported: () => false, holdsLatest: () => false };
    expect(dependenciesIn(reading, spec, before, { fleet: [], world })).toEqual([
      { kind: "ConfigMap", name: "new" },
      { kind: "ConfigMap", name: "old", former: true, clusters },
    ]);
  },
);

test("what only a member that has left names stays listed for it, and nothing else piles up", () => {
  const dependencies = [
    { kind: "ConfigMap", name: "in-a", clusters: ["a"] },
    { kind: "ConfigMap", name: "in-b", clusters: ["b"] },
    { kind: "ConfigMap", name: "old" },
  ];
  const spec = { clusters: [{ name: "a" }], departed: [{ name: "b" }] };
  const situation = { fleet: [], world: { isExported: () => false, holdsLatest: () => true } };
  const next = dependenciesIn(reading, spec, { ...spec, dependencies }, situation);

  expect(next).toEqual([dependencies[1], { kind: "ConfigMap", name: "new" }]);
  expect(dependenciesIn(reading, spec, { ...spec, dependencies: next }, situation)).toEqual(next);
});
