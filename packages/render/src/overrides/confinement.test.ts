import fc from "fast-check";
import { expect, test } from "vitest";
import { aDeployment, anObject, apply, failure, POD, rendered } from "./testing.ts";

const pod = {
  serviceAccountName: "web",
  securityContext: {},
  volumes: [
    { name: "logs", hostPath: { path: "/var/log" } },
    { name: "tmp", emptyDir: {} },
  ],
  containers: [
    {
      name: "web",
      image: "web:1",
      securityContext: { runAsNonRoot: true },
      volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
    },
    {
      name: "agent",
      securityContext: { privileged: true },
      ports: [{ containerPort: 1, hostPort: 1 }],
      volumeMounts: [{ name: "logs", mountPath: "/logs", readOnly: true }],
    },
  ],
};
const web = aDeployment(pod);
const custom = anObject("a.test/v1", "Thing", { spec: web.spec });
const add = (path, value) => ({ op: "add", path: POD + path, value });
const between = (op, from, path) => ({ op, from: POD + from, path: POD + path });
const APPARMOR = "container.apparmor.security.beta.kubernetes.io";

test.each([
  ...["hostNetwork", "hostPID", "hostIPC", "hostUsers", "automountServiceAccountToken"].map((key) => [
    add(`/${key}`, true),
    key,
  ]),
  ...["serviceAccount", "serviceAccountName", "runtimeClassName"].map((key) => [add(`/${key}`, "a"), key]),
  [add("/securityContext/runAsUser", 0), "spec.template.spec.securityContext"],
  [add("/containers/0/ports", [{ containerPort: 2, hostPort: 2 }]), 'containers["web"].ports[].hostPort'],
  [add("/volumes/-", { name: "root", hostPath: { path: "/" } }), 'volumes["root"].hostPath'],
  [
    add("/volumes/-", { name: "t", projected: { sources: [{ serviceAccountToken: { path: "t" } }] } }),
    "serviceAccountToken",
  ],
  [add("/containers/0/volumeMounts/0/name", "logs"), "the mounts of a host path"],
  [add("/containers/1/volumeMounts/0/readOnly", false), "the mounts of a host path"],
  [
    add("/containers/-", { name: "side", volumeMounts: [{ name: "logs", mountPath: "/l" }] }),
    "the mounts of a host path",
  ],
  [add("/containers/0/name", "renamed"), "securityContext"],
  [add("", { containers: [{ name: "web" }] }), "serviceAccountName"],
  [{ op: "remove", path: `${POD}/containers/0/securityContext` }, 'containers["web"].securityContext'],
  [between("copy", "/containers/1", "/containers/-"), 'containers["agent"]'],
  [between("move", "/containers/1/securityContext", "/containers/0/securityContext"), "securityContext"],
  [
    { op: "add", path: `/spec/template/metadata/annotations/${APPARMOR}~1web`, value: "unconfined" },
    APPARMOR,
  ],
])("only a cluster-scoped policy may %j", (operation, place) => {
  for (const manifest of [web, custom]) {
    const message = failure(manifest, { jsonPatch: [operation] });
    expect(message).toContain("a namespaced policy cannot change");
    expect(message).toContain(place);
    expect(apply(manifest, [{ jsonPatch: [operation] }], "ClusterOverridePolicy").kind).toBe("rendered");
  }
});

test.each([
  add("/containers/0", { name: "side", image: "side", volumeMounts: [{ name: "tmp", mountPath: "/t" }] }),
  between("move", "/containers/0", "/containers/-"),
  between("move", "/volumes/0", "/volumes/-"),
  add("/containers/1/ports/0", { containerPort: 2 }),
  add("/containers/1/volumeMounts/0", { name: "tmp", mountPath: "/t" }),
  { op: "remove", path: `${POD}/securityContext` },
])("a namespaced policy may %j", (operation) => {
  expect(rendered(web, { jsonPatch: [operation] })).not.toEqual(web);
});

test.each([
  ["rbac.authorization.k8s.io/v1", "Role", "rules"],
  ["rbac.authorization.k8s.io/v1", "RoleBinding", "subjects"],
  ["v1", "ResourceQuota", "spec"],
  ["v1", "LimitRange", "spec"],
  ["v1", "Endpoints", "subsets"],
  ["discovery.k8s.io/v1", "EndpointSlice", "endpoints"],
])("%s %s takes only harmless labels from a namespaced policy", (apiVersion, kind, field) => {
  const object = anObject(apiVersion, kind, { [field]: [] });
  const set = { team: "a", "app.kubernetes.io/name": "a" };
  expect(rendered(object, { labels: { set } }).metadata.labels).toEqual(set);
  expect(failure(object, { jsonPatch: [{ op: "add", path: `/${field}/-`, value: {} }] })).toContain(
    `this ${kind}'s ${field}`,
  );
  for (const key of ["kubernetes.io/service-name", "rbac.authorization.k8s.io/aggregate-to-view"]) {
    expect(failure(object, { labels: { set: { [key]: "a" } } })).toContain(key);
  }
});

test.each([
  ["Secret", "kubernetes.io/service-account.name"],
  ["Pod", "seccomp.security.alpha.kubernetes.io/pod"],
])("a %s's annotation %s is a power", (kind, key) => {
  expect(failure(anObject("v1", kind), { annotations: { set: { [key]: "a" } } })).toContain(key);
});

test("a ConfigMap's keys are only words", () => {
  const config = anObject("v1", "ConfigMap", { data: { hostPort: "a:1" } });
  const jsonPatch = [{ op: "replace", path: "/data/hostPort", value: "b:1" }];
  expect(rendered(config, { jsonPatch }).data).toEqual({ hostPort: "b:1" });
});

test("a cluster-scoped object is beyond a namespaced policy", () => {
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } };
  expect(failure(namespace, { labels: { set: { a: "b" } } })).toContain("a cluster-scoped object");
});

function* partsOf(value, path = "") {
  yield { path, value };
  if (typeof value !== "object") return;
  for (const [key, child] of Object.entries(value)) yield* partsOf(child, `${path}/${key}`);
}

test("whatever the patch, the input, the identity and the pod's powers stay as they were", () => {
  const parts = [...partsOf(web)];
  const known = fc.constantFrom(...parts.map(({ path }) => path));
  const key = fc.constantFrom(
    "-",
    "0",
    "name",
    "uid",
    "hostNetwork",
    "hostPath",
    "securityContext",
    "volumeMounts",
  );
  const path = fc.oneof(
    known,
    fc.tuple(known, key).map((steps) => steps.join("/")),
  );
  const value = fc.constantFrom(null, ...parts.map((part) => part.value));
  const operation = fc.oneof(
    fc.record({ op: fc.constantFrom("add", "replace", "remove"), path, value }),
    fc.record({ op: fc.constantFrom("move", "copy"), path, from: known }),
  );
  const entries = (list) => (Array.isArray(list) ? list.filter(Boolean) : []);
  const powersOf = ({
    apiVersion,
    kind,
    metadata: { name, namespace, uid },
    spec: {
      template: { spec },
    },
  }) => ({
    identity: [apiVersion, kind, name, namespace, uid],
    pod: [
      spec.serviceAccountName,
      Object.keys(spec.hostNetwork ?? {}),
      spec.hostNetwork === true,
      spec.securityContext ?? {},
    ],
    hostPaths: entries(spec.volumes)
      .filter((volume) => Object.keys(volume.hostPath ?? {}).length > 0)
      .map((v) => [v.name, v.hostPath]),
    containers: entries(spec.containers)
      .map((c) => [
        c.name,
        c.securityContext ?? {},
        entries(c.ports).flatMap((port) => port.hostPort ?? []),
        entries(c.volumeMounts).filter((mount) => mount.name === "logs"),
      ])
      .filter(([, ...powers]) => JSON.stringify(powers) !== "[{},[],[]]")
      .map((powers) => JSON.stringify(powers))
      .sort(),
  });

  const original = structuredClone(web);
  const outcomes = { rendered: 0, confined: 0 };
  fc.assert(
    fc.property(fc.array(operation, { minLength: 1, maxLength: 3 }), (jsonPatch) => {
      const result = apply(web, [{ env: { set: { A: "a" } }, labels: { set: { a: "a" } }, jsonPatch }]);
      expect(web).toEqual(original);
      if (result.kind === "failed") {
        outcomes.confined += Number(result.message.includes("a namespaced policy"));
        return;
      }
      outcomes.rendered++;
      expect(powersOf(result.manifest)).toEqual(powersOf(original));
    }),
    { seed: 1, numRuns: 1500 },
  );
  expect(Math.min(outcomes.rendered, outcomes.confined)).toBeGreaterThan(50);
}, 60_000);
