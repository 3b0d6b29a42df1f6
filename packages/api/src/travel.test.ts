import { expect, test } from "vitest";
import { travels } from "./travel.ts";

const object = (apiVersion, kind, metadata, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { namespace: "shop", ...metadata },
  ...rest,
});
const ownedBy = (apiVersion) => ({ name: "x", ownerReferences: [{ apiVersion, controller: true }] });

test.each([
  ["the default service account", object("v1", "ServiceAccount", { name: "default" })],
  ["the root CA", object("v1", "ConfigMap", { name: "kube-root-ca.crt" })],
  ["a Helm release", object("v1", "Secret", { name: "x" }, { type: "helm.sh/release.v1" })],
  [
    "a Helm release in a ConfigMap",
    object("v1", "ConfigMap", { name: "sh.helm.release.v1.x.v1", labels: { owner: "helm" } }),
  ],
  ["an event", object("events.k8s.io/v1", "Event", { name: "x" })],
  ["a lease", object("coordination.k8s.io/v1", "Lease", { name: "x" })],
  ["the API server's Service", object("v1", "Service", { namespace: "default", name: "kubernetes" })],
  ["an object of kube-system", object("v1", "ConfigMap", { namespace: "kube-system", name: "x" })],
  ["a credential", object("v1", "Secret", { namespace: "skerry-system", name: "x" })],
  ["a policy", object("skerry.dev/v1alpha1", "PropagationPolicy", { name: "x" })],
  [
    "the hub's own admission policy",
    object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", { name: "protected.skerry.dev" }),
  ],
  ["a Deployment's ReplicaSet", object("apps/v1", "ReplicaSet", ownedBy("apps/v1"))],
])("%s stays at home", (_, candidate) => {
  expect(travels(candidate)).toBe(false);
});

test.each([
  ["an object in the default namespace", object("v1", "ConfigMap", { namespace: "default", name: "x" })],
  [
    "an object in a namespace that only looks like a system one",
    object("v1", "Secret", { namespace: "kube-prometheus", name: "x" }),
  ],
  ["a custom kind with a built-in's name", object("example.test/v1", "Event", { name: "x" })],
  ["what an operator on the hub made", object("apps/v1", "Deployment", ownedBy("example.test/v1"))],
])("%s travels", (_, candidate) => {
  expect(travels(candidate)).toBe(true);
});
