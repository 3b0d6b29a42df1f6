import { describe, expect, test } from "vitest";
import { aWorkload, copiesOf, imported, kubeAdmiral, sharesOf } from "./testing.ts";

const NAMESPACED = { "kubeadmiral.io/propagation-policy-name": "p" };
const CLUSTER_SCOPED = { "kubeadmiral.io/cluster-propagation-policy-name": "p" };
const policy = (spec, kind = "PropagationPolicy") =>
  kubeAdmiral(kind, "p", { schedulingMode: "Duplicate", ...spec });
const on = (members) => ({
  placement: Object.entries(members).map(([cluster, preferences]) => ({ cluster, preferences })),
});
const divide = (members, more = {}) => ({ schedulingMode: "Divide", ...on(members), ...more });
const term = (list, key, operator, ...values) => ({ [list]: [{ key, operator, values }] });

describe("binding", () => {
  const both = [policy(on({ a: {} })), policy(on({ b: {} }), "ClusterPropagationPolicy")];

  test.each([
    [NAMESPACED, { a: 1 }],
    [CLUSTER_SCOPED, { b: 1 }],
    [{ ...NAMESPACED, ...CLUSTER_SCOPED }, { a: 1 }],
    [{ "kubeadmiral.io/propagation-policy-name": "missing", ...CLUSTER_SCOPED }, {}],
    [{}, {}],
  ])("%j", async (labels, shares) => {
    expect(await sharesOf(aWorkload(1, { labels }), ...both)).toEqual(shares);
  });

  test("names the annotations that steered an object, but not those that are idle or only report", () => {
    const annotations = {
      "kubeadmiral.io/placements": "[]",
      "kubeadmiral.io/dry-run": "false",
      "kubeadmiral.io/scheduling": "{}",
      "kubeadmiral.io/conflict-resolution": "adopt",
    };
    const { gaps } = imported([policy({}), aWorkload(1, { annotations })], { adopt: true });
    expect(gaps).toEqual([expect.stringContaining('metadata.annotations["kubeadmiral.io/placements"]')]);
  });
});

describe("placement", () => {
  const web = aWorkload(6, { labels: NAMESPACED });

  test.each([
    ["weights", divide({ a: { weight: 2 }, b: { weight: 1 } }), { a: 4, b: 2 }],
    ["no weight beside one is 0", divide({ a: { weight: 1 }, b: { minReplicas: 1 } }), { a: 5, b: 1 }],
    [
      "Binpack goes by priority",
      divide({ a: {}, b: { priority: 1, maxReplicas: 4 } }, { replicasStrategy: "Binpack" }),
      { a: 2, b: 4 },
    ],
    [
      "the list and the selector must agree",
      { ...on({ a: {}, c: {} }), clusterSelector: { region: "eu" } },
      { a: 6 },
    ],
    [
      "terms on one key are alternatives",
      { clusterAffinity: ["a", "c"].map((name) => term("matchFields", "metadata.name", "In", name)) },
      { a: 6, c: 6 },
    ],
  ])("%s", async (_, spec, shares) => {
    expect(await sharesOf(web, policy(spec))).toEqual(shares);
  });

  test("a StatefulSet stays whole under Divide", async () => {
    const set = aWorkload(4, { labels: NAMESPACED }, "StatefulSet");
    expect(await sharesOf(set, policy(divide({ a: { weight: 1 }, b: { weight: 1 } })))).toEqual({
      a: 4,
      b: 4,
    });
  });

  test.each([
    [{}, {}],
    [{ reschedulePolicy: { rescheduleWhen: {} } }, {}],
    [{ reschedulePolicy: { disableRescheduling: true } }, { pinned: true }],
    [
      { reschedulePolicy: { rescheduleWhen: { policyContentChanged: false } } },
      { applyPolicy: "ApplyLater" },
    ],
    [
      { reschedulePolicy: { replicaRescheduling: { avoidDisruption: false } } },
      { applyPolicy: "ApplyLater", avoidDisruption: false },
    ],
    [{ autoMigration: { when: {} } }, { autoMigration: { after: "1m" } }],
    [
      { schedulingProfile: "dense", maxClusters: 2 },
      { schedulerProfile: "dense", maxClusters: 2 },
    ],
  ])("%j", (given, expected) => {
    const { spec } = imported([policy({ schedulingMode: "Divide", ...given })]);
    expect(spec).toEqual({ resourceSelectors: expect.anything(), mode: "Divide", ...expected });
  });

  test.each([
    ["disableFollowerScheduling", { disableFollowerScheduling: true }, 1],
    ["autoMigration.keepUnschedulableReplicas", { autoMigration: { keepUnschedulableReplicas: true } }, 1],
    ["placement[1].preferences.priority", { maxClusters: 1, ...on({ a: {}, b: { priority: 2 } }) }, 1],
    [
      "clusterAffinity[1]",
      { clusterAffinity: ["x", "y"].map((key) => term("matchExpressions", key, "Exists")) },
      1,
    ],
    [
      "clusterAffinity[0].matchExpressions[0]",
      { clusterAffinity: [term("matchExpressions", "n", "Gt", "1")] },
      0,
    ],
    [
      "clusterAffinity[0].matchFields[0]",
      { clusterAffinity: [term("matchFields", "metadata.name", "NotIn", "a")] },
      0,
    ],
    ["clusterAffinity[0]", { clusterAffinity: [{}] }, 0],
  ])("names %s", (field, spec, kept) => {
    const { gaps, policies } = imported([policy(spec)]);
    expect(gaps).toEqual([expect.stringContaining(`: spec.${field}: `)]);
    expect(policies).toHaveLength(kept);
  });
});

describe("overrides", () => {
  const labelsFor = (overrides) => ({
    ...NAMESPACED,
    ...Object.fromEntries(
      overrides.map(({ kind }) => [
        `kubeadmiral.io/${kind.startsWith("Cluster") ? "cluster-" : ""}override-policy-name`,
        "o",
      ]),
    ),
    tier: "old",
  });
  const override = (overriders, kind = "OverridePolicy") =>
    kubeAdmiral(kind, "o", { overrideRules: [{ targetClusters: { clusters: ["a"] }, overriders }] });
  const sent = (...overrides) =>
    copiesOf(aWorkload(1, { labels: labelsFor(overrides) }), policy({}), ...overrides);
  const fromNode = { fieldRef: { fieldPath: "spec.nodeName" } };

  test("each operator does what it did, and variables keep their order", async () => {
    const added = [
      { name: "Z", value: "z" },
      { name: "B", value: "$(Z)" },
      { name: "NODE", valueFrom: fromNode },
    ];
    const { a, b } = await sent(
      override({
        image: [{ operations: [{ imageComponent: "Registry", value: "m.test" }] }],
        args: [
          { containerName: "web", value: ["-a"] },
          { containerName: "web", operator: "append", value: ["-b"] },
        ],
        envs: [
          { containerName: "web", value: [{ name: "MODE", value: "b" }, { name: "ABSENT" }] },
          { containerName: "web", operator: "addIfAbsent", value: added },
        ],
        labels: [{ value: { tier: "new", absent: "x" } }],
        jsonpatch: [{ path: "/spec/replicas", value: 9 }],
      }),
    );
    expect(a.metadata.labels).toEqual({ ...labelsFor([override({})]), tier: "new" });
    expect(a.spec.replicas).toBe(9);
    expect(a.spec.template.spec).toEqual({
      initContainers: [{ name: "init", image: "m.test/init:1" }],
      containers: [
        {
          name: "web",
          image: "m.test/web:1",
          args: ["-a", "-b"],
          env: [{ name: "MODE", value: "b" }, ...added],
        },
      ],
    });
    expect(b.spec).toEqual(aWorkload(1).spec);
  });

  test("the namespaced policy has the last word, also over a patch", async () => {
    const patch = { jsonpatch: [{ path: "/spec/template/spec/containers/0/image", value: "fleet:1" }] };
    const tag = { image: [{ operations: [{ imageComponent: "Tag", value: "team" }] }] };
    const { a } = await sent(override(tag), override(patch, "ClusterOverridePolicy"));
    expect(a.spec.template.spec.containers[0].image).toBe("fleet:team");
  });
});
