import { OVERRIDE_LABEL } from "@skerry/api";
import { expect, test } from "vitest";
import { selectOverrides } from "./select.ts";

const policy = (namespace, name, resourceSelectors) => ({
  kind: namespace ? "OverridePolicy" : "ClusterOverridePolicy",
  metadata: { namespace, name, generation: 3 },
  spec: { resourceSelectors, rules: [] },
});
const object = (namespace, labels) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { namespace, name: "web", labels },
});
const namesFor = (source, policies) => selectOverrides(source, policies).overrides.map(({ name }) => name);

test("every policy that selects an object applies once, the operator's last", () => {
  const policies = Object.freeze([
    policy(undefined, "a", [{}]),
    policy("shop", "z", [{}, { name: "web" }]),
    policy("shop", "b", [{ kind: "Service" }]),
    policy("shop", "other-kind", [{ kind: "Job" }]),
    policy("shop", "by-label-only"),
    policy("bank", "other-namespace", [{}]),
  ]);
  expect(namesFor(object("shop"), policies)).toEqual(["b", "z", "a"]);
  expect(namesFor(object(undefined), policies)).toEqual(["a"]);
});

test("the label adds a policy: the namespace's, or else the cluster-scoped one", () => {
  const policies = [policy(undefined, "named"), policy("shop", "named"), policy("shop", "all", [{}])];
  const labels = { [OVERRIDE_LABEL]: "named" };
  expect(selectOverrides(object("shop", labels), policies).overrides).toEqual([
    { kind: "OverridePolicy", name: "all", generation: 3, rules: [] },
    { kind: "OverridePolicy", name: "named", generation: 3, rules: [] },
  ]);
  expect(selectOverrides(object("bank", labels), policies).overrides).toMatchObject([
    { kind: "ClusterOverridePolicy" },
  ]);
  expect(selectOverrides(object("bank", labels), policies.slice(1))).toEqual({
    kind: "missing",
    name: "named",
  });
});
