import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bind, contendersFor, whyBehind } from "./bind.ts";
import { Policy } from "./kinds/propagation-policy.ts";

const web = (labels) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { namespace: "shop", name: "web", labels },
});
const aPolicy = (spec, name = "p", namespace = "shop") =>
  Policy.parse({
    apiVersion: "skerry.dev/v1alpha1",
    kind: namespace ? "PropagationPolicy" : "ClusterPropagationPolicy",
    metadata: { name, namespace, uid: "u", resourceVersion: "1" },
    spec: { resourceSelectors: [{}], ...spec },
  });

describe("binding", () => {
  const source = web({ tier: "front" });
  const selecting = (selector, name, more) => aPolicy({ resourceSelectors: [selector], ...more }, name);
  const ranked = [
    aPolicy({ priority: 1 }, "z-priority"),
    selecting({ name: "web" }, "y-name"),
    selecting({ kind: "Deployment", labelSelector: { matchLabels: { tier: "front" } } }, "x-labels"),
    selecting({ apiVersion: "apps/v1beta2", kind: "Deployment" }, "w-kind"),
    aPolicy({}, "b"),
    aPolicy({}, "c"),
    aPolicy({}, "a-cluster-scoped", ""),
  ];

  test("goes by priority, exactness, scope and name, in whatever order the policies come", () => {
    fc.assert(
      fc.property(fc.shuffledSubarray(ranked, { minLength: 1 }), (policies) => {
        expect(bind(source, policies).policy).toBe(ranked.find((policy) => policies.includes(policy)));
      }),
      { seed: 1 },
    );
  });

  test("needs every field of a selector to match", () => {
    const misses = [{ kind: "Deployment", name: "db" }, { apiVersion: "v1" }, { namespace: "other" }];
    expect(bind(source, [aPolicy({ resourceSelectors: misses })])).toEqual({ kind: "unbound" });
  });

  test("follows the label past every selector, even to a policy that does not exist", () => {
    const naming = (name) => web({ "skerry.dev/propagation-policy": name });
    expect(bind(naming("c"), ranked).policy.metadata.name).toBe("c");
    expect(bind(naming("a-cluster-scoped"), ranked).policy.kind).toBe("ClusterPropagationPolicy");
    expect(bind(naming("typo"), ranked)).toEqual({ kind: "missing", name: "typo" });
  });

  test("says by which rule each policy comes after the one before it", () => {
    const order = contendersFor(source, ranked);
    expect(order.slice(1).map((loser, index) => whyBehind(loser, order[index]))).toEqual([
      "its priority is 0, against 1",
      ...Array(3).fill("its selector is less exact"),
      "its name comes later",
      "it is cluster-scoped",
    ]);
  });
});
