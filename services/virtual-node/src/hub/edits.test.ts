import { expect, test } from "vitest";
import { aSet, ID, merged, stored } from "../testing.ts";
import { manifestsOf, termsOf } from "./account.ts";
import { reversalsOf } from "./edits.ts";

const wanted = manifestsOf(ID, termsOf([aSet().spec]));
const { matchConstraints, matchConditions, validations } = wanted[0].spec;
const [rule] = matchConstraints.resourceRules;
const metadata = { uid: "u", resourceVersion: "7", labels: { team: "a" } };

/** As an API server returns them. */
const policy = merged(stored(wanted[0]), {
  metadata,
  spec: {
    failurePolicy: "Fail",
    matchConstraints: {
      matchPolicy: "Equivalent",
      namespaceSelector: {},
      objectSelector: {},
      resourceRules: [{ ...rule, scope: "*" }],
    },
  },
  status: { observedGeneration: 1, typeChecking: {} },
});
const binding = merged(stored(wanted[1]), { metadata });
const [account, namespaceRole, role, grant] = wanted.slice(2).map((one) => merged(stored(one), { metadata }));
const untouched = [policy, binding, { ...account, secrets: [{ name: "token" }] }, namespaceRole, role, grant];
const nothing = { matchLabels: { no: "object" } };

test("defaults, a status, another's labels and the account's other objects call for no write", () => {
  expect(reversalsOf(wanted, untouched)).toEqual([]);
});

test.each([
  ["a check less", policy, { validations: validations.slice(1) }],
  ["a condition more", policy, { matchConditions: [...matchConditions, { name: "x", expression: "false" }] }],
  ["another failure policy", policy, { failurePolicy: "Ignore" }],
  ["a selector", policy, { matchConstraints: { objectSelector: nothing } }],
  ["a narrower scope", policy, { matchConstraints: { resourceRules: [{ ...rule, scope: "Cluster" }] } }],
  ["a binding that only warns", binding, { validationActions: ["Warn"] }],
  ["a binding that matches nothing", binding, { matchResources: { objectSelector: nothing } }],
])("%s is undone once, in the version that was read", (_, object, spec) => {
  const found = [policy, binding].map((one) => (one === object ? merged(one, { spec }) : one));
  const reversals = reversalsOf(wanted, found);

  expect(reversals).toEqual([{ ...object, spec: wanted.find(({ kind }) => kind === object.kind).spec }]);
  expect(reversalsOf(wanted, reversals)).toEqual([]);
});

const secrets = { apiGroups: [""], resources: ["secrets"], verbs: ["get"] };

test.each([
  ["a rule more", role, { rules: [...role.rules, secrets] }],
  ["a verb more", namespaceRole, { rules: namespaceRole.rules.map((one) => ({ ...one, verbs: ["*"] })) }],
  ["leave to bind any role", role, { rules: role.rules.map((one) => ({ ...one, resourceNames: [] })) }],
  ["a role that gathers others", role, { aggregationRule: { clusterRoleSelectors: [{}] } }],
  ["a subject more", grant, { subjects: [...grant.subjects, { kind: "User", name: "unconfined" }] }],
  ["another role in the binding", grant, { roleRef: { ...grant.roleRef, name: "cluster-admin" } }],
])("%s calls for the object as it was", (_, object, edit) => {
  const found = untouched.map((one) => (one === object ? { ...one, ...edit } : one));
  const reversals = reversalsOf(wanted, found);

  expect(reversals).toEqual([object]);
  expect(reversalsOf(wanted, reversals)).toEqual([]);
});
