import {
  Cluster,
  definitions,
  OverridePolicy,
  Placement,
  Policy,
  SchedulerProfile,
  schemaOf,
} from "@skerry/api";
import { compile } from "@skerry/interpret";
import { expect, test } from "vitest";
import { parseOwn } from "./check.ts";
import { CrdSchema } from "./crd-rules.ts";
import { fullBudget } from "./limits.ts";
import { documentsOf } from "./read.ts";

const schemas = { Cluster, OverridePolicy, Placement, PropagationPolicy: Policy, SchedulerProfile };

/** The body starts on line 4. */
function parse(kind: keyof typeof schemas, body: string, name = "a") {
  const text = `apiVersion: skerry.dev/v1alpha1\nkind: ${kind}\nmetadata: {name: ${name}}\n${body}`;
  const [document] = documentsOf({ name: "f", type: "file", found: false }, Buffer.from(text), fullBudget());
  return parseOwn(document, schemas[kind]);
}

test("a policy that keeps every rule gets its defaults", () => {
  const spec = `spec:
  clusters: [{name: m, minReplicas: 2, maxReplicas: 2}]
  clusterSelector: {matchExpressions: [{key: k, operator: In, values: [v]}, {key: k, operator: Exists}]}
  tolerations: [{operator: Exists}, {key: gpu}]
  maxClusters: 2
  spread: [{topologyKey: region, minDomains: 2}]`;
  expect(parse("PropagationPolicy", spec)).toMatchObject({ spec: { mode: "Duplicate", priority: 0 } });
});

test("a Cluster needs no spec, and little of a status", () => {
  const status = `status:
  conditions: [{type: Ready, status: True}]
  resources: {available: {cpu: 0.5, pods: 1e3, memory: 9007199254740993}, nodes: [{count: 1, available: {cpu: 2}}]}`;
  expect(parse("Cluster", "").spec).toEqual({});
  expect(parse("Cluster", status).status).toEqual({
    conditions: [
      { type: "Ready", status: "True", reason: "", message: "", lastTransitionTime: "1970-01-01T00:00:00Z" },
    ],
    resources: {
      available: { cpu: "0.5", pods: "1000", memory: "9007199254740993" },
      nodes: [{ count: 1, available: { cpu: "2" } }],
    },
  });
});

test("a Placement's status is dropped", () => {
  const body = "spec: {resource: {apiVersion: v1, kind: Thing, name: a}, clusters: []}\nstatus: anything";
  expect(parse("Placement", body)).not.toHaveProperty("status");
});

test.each([
  ["clusters:\n  - name: m\n    wieght: 2", "f:7: spec.clusters[0].wieght: unknown field"],
  ["resourceSelectors: [{namespace: other}]", "f:5: spec.resourceSelectors[0].namespace: unknown field"],
  ["mode: divide", "f:5: spec.mode: Invalid option"],
  ["clusters:\n  - name: m\n  - name: m", 'f:7: spec.clusters[1]: a second entry with name "m"'],
  ["clusters: [{name: m, minReplicas: 3, maxReplicas: 2}]", "[0].minReplicas: must not be above maxReplicas"],
  ["maxClusters: 1\n  spread: [{topologyKey: r, minDomains: 2}]", "f:5: spec.maxClusters: must not be below"],
  ["tolerations: [{value: v}]", "f:5: spec.tolerations[0].operator: must be Exists"],
  ["clusterSelector: {matchExpressions: [{key: k, operator: In}]}", "[0].values: In and NotIn need values"],
])("a policy with %j is refused", (spec, message) => {
  expect(() => parse("PropagationPolicy", `spec:\n  ${spec}`)).toThrow(message);
});

test("an override's value may be anything", () => {
  const patch =
    "[{op: add, path: /a~1b, value: {c: [null, 9007199254740993]}}, {op: test, path: '', value: false}]";
  const body = `spec: {rules: [{image: {registry: "[::1]:5000", tag: "\${cluster.name}"}, jsonPatch: ${patch}}]}`;
  expect(parse("OverridePolicy", body).spec.rules[0].jsonPatch.map(({ value }) => value)).toEqual([
    { c: [null, { $int64: "9007199254740993" }] },
    false,
  ]);
});

test.each([
  ["image: {registry: mirror}", "image.registry: must be a host"],
  ["image: {repository: 'web:1'}", "image.repository: must be a lower-case path"],
  ["jsonPatch: [{op: add, path: /a}]", "jsonPatch[0].value: is needed for add"],
  ["jsonPatch: [{op: move, path: /a}]", "jsonPatch[0].from: move and copy need from"],
  [
    "fieldPatch: [{path: data, patch: [{op: remove, path: /a}]}]",
    "fieldPatch[0].path: must be a JSON pointer",
  ],
])("an override with %j is refused", (rule, message) => {
  expect(() => parse("OverridePolicy", `spec: {rules: [{${rule}}]}`)).toThrow(
    `f:4: spec.rules[0].${message}`,
  );
});

test("the other kinds are held to their rules too", () => {
  expect(() =>
    parse("SchedulerProfile", "spec: {webhooks: [{name: a, urlPrefix: 'http://a.test'}]}"),
  ).toThrow("f:4: spec.webhooks[0]: needs a filterPath");
  expect(() => parse("Cluster", "", "eu.west")).toThrow("f:1: the object: a member's name");
  expect(() => parse("Cluster", "", "West")).toThrow("f:3: metadata.name: must be");
  expect(() => parse("Cluster", "status: {resources: {available: {memory: 4GB}}}")).toThrow(
    'f:4: status.resources.available.memory: "4GB" is not a quantity',
  );
});

test("the CEL library parses every rule of every kind", () => {
  const rulesOf = (schema: CrdSchema | undefined): string[] => [
    ...(schema?.["x-kubernetes-validations"] ?? []).map(({ rule }) => rule),
    ...(schema ? [schema.items, ...Object.values(schema.properties ?? {})].flatMap(rulesOf) : []),
  ];
  const rules = definitions.flatMap((definition) => rulesOf(CrdSchema.parse(schemaOf(definition))));
  expect(rules).not.toEqual([]);
  for (const rule of rules) expect(() => compile(rule), rule).not.toThrow();
});
