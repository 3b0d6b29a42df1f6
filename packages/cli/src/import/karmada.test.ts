import { describe, expect, test } from "vitest";
import { aWorkload, copiesOf, imported, karmada, sharesOf } from "./testing.ts";

const DEPLOYMENTS = { apiVersion: "apps/v1", kind: "Deployment" };
const policy = (spec, kind = "PropagationPolicy", name = "p") =>
  karmada(kind, name, { resourceSelectors: [DEPLOYMENTS], ...spec });
const on = (...clusterNames) => ({ placement: { clusterAffinity: { clusterNames } } });
const weights = (...list) => ({
  weightPreference: {
    staticWeightList: list.map(([weight, ...clusterNames]) => ({ weight, targetCluster: { clusterNames } })),
  },
});
const ab = { clusterNames: ["a", "b"] };

describe("placement", () => {
  test.each([
    ["nothing duplicates everywhere", {}, { a: 6, b: 6, c: 6 }],
    [
      "an empty replicaScheduling divides equally",
      { clusterAffinity: ab, replicaScheduling: {} },
      { a: 3, b: 3 },
    ],
    [
      "a member without a weight gets nothing",
      { clusterAffinity: ab, replicaScheduling: weights([1, "a"]) },
      { a: 6 },
    ],
    ["the highest weight counts", { replicaScheduling: weights([1, "a", "b"], [2, "a"]) }, { a: 4, b: 2 }],
    [
      "weights that miss all are equal",
      { clusterAffinity: ab, replicaScheduling: weights([1, "c"]) },
      { a: 3, b: 3 },
    ],
    [
      "Aggregated uses one member",
      { replicaScheduling: { replicaDivisionPreference: "Aggregated" } },
      { c: 6 },
    ],
    ["exclude takes from the names", { clusterAffinity: { ...ab, exclude: ["a"] } }, { b: 6 }],
    [
      "a field is a label",
      {
        clusterAffinity: {
          fieldSelector: { matchExpressions: [{ key: "region", operator: "NotIn", values: ["eu"] }] },
        },
      },
      { c: 6 },
    ],
    [
      "static weights bypass spread constraints",
      { clusterAffinity: ab, replicaScheduling: {}, spreadConstraints: [{ maxGroups: 1 }] },
      { a: 3, b: 3 },
    ],
  ])("%s", async (_, placement, shares) => {
    expect(await sharesOf(aWorkload(6), policy({ placement }))).toEqual(shares);
  });

  test("a namespaced policy beats a cluster-scoped one that is more exact and has a higher priority", async () => {
    const exact = { resourceSelectors: [{ ...DEPLOYMENTS, name: "web" }], priority: 100, ...on("b") };
    expect(await sharesOf(aWorkload(1), policy(on("a")), policy(exact, "ClusterPropagationPolicy"))).toEqual({
      a: 1,
    });
  });

  test("a name makes the labels of a selector idle", async () => {
    const resourceSelectors = [
      { ...DEPLOYMENTS, name: "web", labelSelector: { matchLabels: { not: "there" } } },
    ];
    expect(await sharesOf(aWorkload(1), policy({ resourceSelectors, ...on("a") }))).toEqual({ a: 1 });
  });

  test("the other fields have their counterparts", () => {
    const away = {
      key: "cluster.karmada.io/not-ready",
      operator: "Exists",
      effect: "NoExecute",
      tolerationSeconds: 30,
    };
    const { spec, gaps } = imported([
      policy({
        conflictResolution: "Overwrite",
        activationPreference: "Lazy",
        schedulerName: "default-scheduler",
        preemption: "Never",
        placement: {
          clusterTolerations: [away, { key: "gpu", operator: "", effect: "" }],
          spreadConstraints: [{ spreadByField: "region", minGroups: 2, maxGroups: 2 }, { maxGroups: 2 }],
        },
      }),
    ]);
    expect(gaps).toEqual([]);
    expect(spec).toEqual({
      resourceSelectors: [DEPLOYMENTS],
      mode: "Duplicate",
      maxClusters: 2,
      spread: [{ topologyKey: "region", minDomains: 2 }],
      tolerations: [{ key: "gpu" }],
      applyPolicy: "ApplyLater",
      failover: { after: "30s" },
      conflictResolution: "Adopt",
    });
  });

  test.each([
    ["propagateDeps", { propagateDeps: false }, 1],
    ["failover.application", { failover: { application: {} } }, 1],
    ["failover.cluster.purgeMode", { failover: { cluster: { purgeMode: "Directly" } } }, 1],
    ["dependentOverrides", { dependentOverrides: ["o"] }, 1],
    ["schedulerName", { schedulerName: "mine" }, 1],
    ["preserveResourcesOnDeletion", { preserveResourcesOnDeletion: true }, 1],
    ["schedulePriority", { schedulePriority: {} }, 1],
    ["priority", { priority: -600_000 }, 1],
    ["placement.workloadAffinity", { placement: { workloadAffinity: {} } }, 1],
    ["placement.replicaScheduling", { placement: { replicaScheduling: {} } }, 1],
    ["placement.clusterAffinities[1]", { placement: { clusterAffinities: [ab, {}] } }, 1],
    [
      "placement.spreadConstraints[0].maxGroups",
      { placement: { spreadConstraints: [{ spreadByLabel: "k", maxGroups: 1 }] } },
      1,
    ],
    ["placement.clusterAffinity.exclude", { placement: { clusterAffinity: { exclude: ["a"] } } }, 0],
    ["suspension", { suspension: { dispatching: true } }, 0],
    ["resourceSelectors[0].namespace", { resourceSelectors: [{ ...DEPLOYMENTS, namespace: "other" }] }, 0],
  ])("names %s", (field, spec, kept) => {
    const { gaps, policies } = imported([policy(spec)]);
    expect(gaps).toEqual([expect.stringContaining(`: spec.${field}: `)]);
    expect(policies).toHaveLength(kept);
  });

  test("names an object that would change its policy", () => {
    const claimed = aWorkload(1, { annotations: { "propagationpolicy.karmada.io/name": "p" } });
    const { gaps } = imported([policy({}), policy({ priority: 1 }, "PropagationPolicy", "later"), claimed]);
    expect(gaps).toEqual([expect.stringContaining("the PropagationPolicy later wins over p")]);
  });
});

describe("overrides", () => {
  const override = (overriders, name = "o", kind = "OverridePolicy", more = {}) =>
    karmada(kind, name, { overrideRules: [{ overriders }], ...more });
  const sent = async (...overrides) =>
    (await copiesOf(aWorkload(1, { labels: { tier: "old" } }), policy(on("a")), ...overrides)).a;
  const tier = (value) => ({ labelsOverrider: [{ operator: "add", value: { tier: value } }] });

  test("each operator does what it did, in Karmada's order", async () => {
    const copy = await sent(
      override({
        plaintext: [{ operator: "add", path: "/metadata/labels/last", value: "patch" }],
        imageOverrider: [
          { component: "Registry", operator: "remove" },
          { component: "Tag", operator: "replace", value: "2" },
        ],
        argsOverrider: [
          { containerName: "web", operator: "add", value: ["-x", "${cluster.name}"] },
          { containerName: "web", operator: "remove", value: ["-x"] },
        ],
        labelsOverrider: [
          { operator: "replace", value: { tier: "new", absent: "x" } },
          { operator: "add", value: { last: "label" } },
        ],
      }),
    );
    expect(copy.metadata.labels).toEqual({ tier: "new", last: "patch" });
    expect(copy.spec.template.spec).toMatchObject({
      initContainers: [{ image: "init:1" }],
      containers: [{ image: "web:2", args: ["-v", "${cluster.name}"] }],
    });
  });

  test("a field's text is patched before the object is", async () => {
    const copy = await sent(
      override({
        annotationsOverrider: [{ operator: "add", value: { conf: "a: 1\n" } }],
        fieldOverrider: [
          { fieldPath: "/metadata/annotations/conf", yaml: [{ subPath: "/a", operator: "remove" }] },
        ],
        plaintext: [{ operator: "replace", path: "/metadata/annotations/conf", value: "b: 2" }],
      }),
    );
    expect(copy.metadata.annotations).toEqual({ conf: "b: 2" });
  });

  test("the deprecated form is one rule", async () => {
    const old = karmada("OverridePolicy", "o", { targetCluster: ab, overriders: tier("x") });
    expect((await sent(old)).metadata.labels.tier).toBe("x");
  });

  test("an image's index becomes a name, if the workloads tell it", async () => {
    const predicate = { path: "/spec/template/spec/initContainers/0/image" };
    const byIndex = override({
      imageOverrider: [{ predicate, component: "Tag", operator: "replace", value: "2" }],
    });
    expect((await sent(byIndex)).spec.template.spec).toMatchObject({
      initContainers: [{ image: "init:2" }],
      containers: [{ image: "r.test/web:1" }],
    });
    expect(imported([byIndex]).gaps).toEqual([expect.stringContaining("imageOverrider[0].predicate: ")]);
  });

  test("the namespaced policy has the last word", async () => {
    const copy = await sent(
      override(tier("team"), "a"),
      override(tier("fleet"), "z", "ClusterOverridePolicy"),
    );
    expect(copy.metadata.labels.tier).toBe("team");
  });

  test("the more exact selector has the last word", async () => {
    const exact = override(tier("exact"), "a", "OverridePolicy", {
      resourceSelectors: [{ ...DEPLOYMENTS, name: "web" }],
    });
    expect((await sent(exact, override(tier("wide"), "z"))).metadata.labels.tier).toBe("exact");
  });

  test("policies that edit different fields keep their names and scopes", () => {
    const mirror = { imageOverrider: [{ component: "Registry", operator: "replace", value: "m.test" }] };
    const { policies } = imported([override(tier("x"), "a"), override(mirror, "z", "ClusterOverridePolicy")]);
    expect(policies.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
      "ClusterOverridePolicy z",
      "OverridePolicy a",
    ]);
  });

  test("a rule whose members cannot be expressed is left out, not widened", () => {
    const overrideRules = [{ targetCluster: { exclude: ["a"] }, overriders: tier("x") }];
    const { spec, gaps } = imported([karmada("OverridePolicy", "o", { overrideRules })]);
    expect([spec.rules, gaps.length]).toEqual([[], 1]);
  });

  test.each([
    ["appends to a part", { imageOverrider: [{ component: "Tag", operator: "add", value: "-x" }] }],
    ["no override may change", { plaintext: [{ operator: "replace", path: "/metadata/name", value: "x" }] }],
    ["is missing or null", { plaintext: [{ operator: "add", path: "/spec/a", value: null }] }],
    ["may not change hostPID", { plaintext: [{ operator: "add", path: "/spec/hostPID", value: true }] }],
    ["must be a host", { imageOverrider: [{ component: "Registry", operator: "replace", value: "plain" }] }],
  ])("names what %s", (reason, overriders) => {
    expect(imported([override(overriders)]).gaps).toEqual([expect.stringContaining(reason)]);
  });
});
