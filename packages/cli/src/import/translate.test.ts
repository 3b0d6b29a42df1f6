import { UserError } from "@skerry/kube";
import fc from "fast-check";
import { expect, test } from "vitest";
import { proposalOf } from "../preview/proposal.ts";
import { aWorkload, copiesOf, documentsFrom, imported, karmada, kubeAdmiral } from "./testing.ts";

const { constantFrom: oneOf, constant } = fc;
const some = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const few = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 3 });
const mostly = (...usual) =>
  fc.oneof({ weight: 15, arbitrary: oneOf(...usual) }, { weight: 1, arbitrary: fc.string() });

const name = mostly("a", "b", "c");
const word = mostly("x", "on", "1.0", "m.test", "${cluster.name}");
const count = fc.nat(4);
const map = oneOf({}, { region: "eu" }, { tier: "no" });
const path = mostly("/spec/replicas", "/metadata/labels/a", "/kind");
const requirement = (key, ...operators) =>
  some({ key, operator: oneOf(...operators), values: few(name, 1) }, "key", "operator", "values");
const toleration = some({
  key: mostly("gpu", "cluster.karmada.io/not-ready"),
  operator: oneOf("", "Exists"),
  tolerationSeconds: count,
});
const patch = (key) =>
  some(
    { [key]: path, operator: oneOf("add", "remove", "replace"), value: fc.jsonValue({ maxDepth: 1 }) },
    key,
    "operator",
  );

const affinity = some({
  clusterNames: few(name),
  exclude: few(name),
  labelSelector: some({ matchLabels: map }),
  fieldSelector: some({ matchExpressions: few(requirement(constant("zone"), "In", "NotIn")) }),
});
const selectors = few(
  some(
    { apiVersion: constant("v1"), kind: mostly("Pod"), name, namespace: oneOf("shop", "") },
    "apiVersion",
    "kind",
  ),
  1,
);
const karmadaPropagation = some(
  {
    resourceSelectors: selectors,
    priority: fc.integer(),
    placement: some({
      clusterAffinity: affinity,
      clusterTolerations: few(toleration),
      spreadConstraints: few(
        some({ spreadByField: oneOf("cluster", "region"), minGroups: count, maxGroups: count }),
      ),
      replicaScheduling: some({
        replicaDivisionPreference: oneOf("Aggregated", "Weighted"),
        weightPreference: some({
          staticWeightList: few(some({ targetCluster: affinity, weight: count }, "targetCluster", "weight")),
        }),
      }),
    }),
  },
  "resourceSelectors",
);
const karmadaOverride = some({
  resourceSelectors: selectors,
  overrideRules: few(
    some({
      targetCluster: affinity,
      overriders: some({
        plaintext: few(patch("path")),
        imageOverrider: few(
          some(
            {
              component: oneOf("Registry", "Repository", "Tag"),
              operator: oneOf("add", "remove", "replace"),
              value: word,
            },
            "component",
            "operator",
          ),
        ),
        fieldOverrider: few(some({ fieldPath: path, yaml: few(patch("subPath")) }, "fieldPath")),
      }),
    }),
  ),
});

const choice = {
  clusterSelector: map,
  clusterAffinity: few(
    some({
      matchExpressions: few(requirement(word, "In", "Exists", "Gt")),
      matchFields: few(requirement(constant("metadata.name"), "In", "NotIn")),
    }),
  ),
};
const preferences = some({ weight: count, minReplicas: count, maxReplicas: count, priority: count });
const kubeAdmiralPropagation = some(
  {
    ...choice,
    schedulingMode: oneOf("Duplicate", "Divide"),
    replicasStrategy: oneOf("Spread", "Binpack"),
    placement: few(some({ cluster: name, preferences }, "cluster")),
    maxClusters: count,
    tolerations: few(toleration),
    autoMigration: some({ when: some({ podUnschedulableFor: mostly("1m0s") }) }),
  },
  "schedulingMode",
);
const operator = oneOf("addIfAbsent", "overwrite", "delete");
const kubeAdmiralOverride = some({
  overrideRules: few(
    some({
      targetClusters: some({ ...choice, clusters: few(name) }),
      overriders: some({
        envs: few(
          some(
            { containerName: name, operator, value: few(some({ name, value: word }, "name")) },
            "containerName",
          ),
        ),
        labels: few(some({ operator, value: map }, "value")),
        jsonpatch: few(patch("path")),
      }),
    }),
  ),
});

const inEitherScope = (peer, sort: string, spec) =>
  fc.tuple(oneOf(sort, `Cluster${sort}`), spec).map(
    ([kind, spec]) =>
      (name) =>
        peer(kind, name, spec),
  );
const anyPolicy = fc.oneof(
  inEitherScope(karmada, "PropagationPolicy", karmadaPropagation),
  inEitherScope(karmada, "OverridePolicy", karmadaOverride),
  inEitherScope(kubeAdmiral, "PropagationPolicy", kubeAdmiralPropagation),
  inEitherScope(kubeAdmiral, "OverridePolicy", kubeAdmiralOverride),
);

test("whatever is printed passes plan's checks, and no policy goes missing unannounced", () => {
  let printed = 0;
  fc.assert(
    fc.property(few(anyPolicy, 1), (makers) => {
      const { policies, gaps } = imported(makers.map((make, index) => make(`p${index}`)));
      const { policies: binding, overrides } = proposalOf(documentsFrom(policies), "shop", []);
      expect(binding.length + overrides.length).toBe(policies.length);
      if (gaps.length === 0) expect(policies.length).toBeGreaterThanOrEqual(makers.length);
      for (const gap of gaps) expect(gap).toMatch(/^f:\d+: \S+: /);
      printed += policies.length;
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(printed).toBeGreaterThan(300);
}, 60_000);

test("overrides of the same field apply in Karmada's order, whatever their names and scopes", async () => {
  const deployments = { apiVersion: "apps/v1", kind: "Deployment" };
  const byExactness = [deployments, { ...deployments, labelSelector: {} }, { ...deployments, name: "web" }];
  const entry = fc.tuple(oneOf(0, 1), oneOf(0, 1, 2), oneOf("a", "a-b", "b", "c", "z"));
  const everywhere = karmada("PropagationPolicy", "p", { resourceSelectors: [deployments] });
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(entry, { selector: ([scope, , name]) => scope + name, maxLength: 5 }),
      async (entries) => {
        const overrides = entries.map(([scope, exactness, name]) =>
          karmada(scope ? "OverridePolicy" : "ClusterOverridePolicy", name, {
            resourceSelectors: [byExactness[exactness]],
            overriders: {
              argsOverrider: [
                { containerName: "web", operator: "add", value: [`${scope}${exactness}${name}`] },
              ],
            },
          }),
        );
        const { a } = await copiesOf(aWorkload(1), everywhere, ...overrides);
        expect(a.spec.template.spec.containers[0].args).toEqual([
          "-v",
          ...entries.map((each) => each.join("")).sort(),
        ]);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
}, 60_000);

const plain = kubeAdmiral("PropagationPolicy", "p", { schedulingMode: "Duplicate" });

test("an exported policy keeps its own labels, and loses what the old hub wrote", () => {
  const metadata = {
    ...plain.metadata,
    uid: "u",
    finalizers: ["karmada.io/propagation-policy-controller"],
    labels: { team: "a", "propagationpolicy.karmada.io/permanent-id": "1" },
    annotations: { "kubectl.kubernetes.io/last-applied-configuration": "{}" },
  };
  const { policies, gaps } = imported([{ ...plain, metadata, status: { refCount: 1 } }]);
  expect([policies[0].metadata, gaps]).toEqual([{ ...plain.metadata, labels: { team: "a" } }, []]);
});

test("a policy may be there twice, but two may not share a name", () => {
  expect(imported([plain, plain]).policies).toHaveLength(1);
  const other = { ...plain, spec: { schedulingMode: "Divide" } };
  expect(() => imported([plain, other])).toThrow(UserError);
});

test("a value that the peer would refuse is an error", () => {
  expect(() => imported([{ ...plain, spec: { schedulingMode: "divide" } }])).toThrow(
    "f:7: spec.schedulingMode: ",
  );
});
