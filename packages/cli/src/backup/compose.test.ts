import { BACKUP_MARK } from "@skerry/api";
import { builtInTypes, contentHashOf } from "@skerry/interpret";
import { groupKindOf, keyOf, refOf } from "@skerry/kube";
import { portableOf } from "@skerry/render";
import { describe, expect, test } from "vitest";
import { admissionPolicies } from "../hub-setup/admission.ts";
import { roles } from "../hub-setup/roles.ts";
import { composeBackup } from "./compose.ts";
import { gapsIn } from "./gaps.ts";

const SKERRY = "skerry.dev/v1alpha1";
const RBAC = "rbac.authorization.k8s.io/v1";
const GOING = { deletionTimestamp: "2026-01-01T00:00:00Z" };

const stored = (manifest) => ({
  ...manifest,
  metadata: { uid: "uid", resourceVersion: "1", ...manifest.metadata },
});
const object = (apiVersion, kind, metadata, rest = {}) => stored({ apiVersion, kind, metadata, ...rest });
const storeOf = (objects) => ({
  revision: "70",
  objects,
  kinds: new Set(["ConfigMap", ...objects.map(groupKindOf)]),
});
const backUp = (...objects) => composeBackup(storeOf(objects), { id: "abcdefgh", epoch: 1 });
const keysIn = ({ manifests }) => manifests.map((manifest) => keyOf(refOf(manifest)));

const resource = { apiVersion: "v1", kind: "ConfigMap", name: "settings" };
const source = (metadata = {}) =>
  object("v1", "ConfigMap", { namespace: "shop", name: "settings", ...metadata });
const placement = (metadata = {}, spec = {}) =>
  object(
    SKERRY,
    "Placement",
    {
      namespace: "shop",
      name: "settings-configmap",
      ownerReferences: [{ ...resource, uid: "uid" }],
      ...metadata,
    },
    { spec: { resource, clusters: [{ name: "a" }], ...spec }, status: {} },
  );

describe("what is in it", () => {
  const system = (name, metadata) =>
    object("v1", "ConfigMap", { namespace: "kube-system", name, ...metadata });
  const account = (rest) => object("v1", "ServiceAccount", { namespace: "shop", name: "default" }, rest);

  test.each([
    ["an administrator's object in kube-system", system("x", { managedFields: [{ manager: "helm" }] })],
    ["a default account with a pull secret", account({ imagePullSecrets: [{ name: "x" }] })],
    ["a labelled default namespace", object("v1", "Namespace", { name: "default", labels: { a: "b" } })],
    ["an operator's role for the services", object(RBAC, "ClusterRole", { name: "skerry:services" })],
  ])("%s is", (_, candidate) => {
    expect(backUp(candidate).manifests).toHaveLength(1);
  });

  test("what Kubernetes and `skerry init` make is not", () => {
    const made = [
      system("x", { managedFields: [{ manager: "kube-apiserver" }] }),
      account({}),
      object("v1", "Namespace", { name: "default", labels: { "kubernetes.io/metadata.name": "default" } }),
      ...[...roles, ...admissionPolicies].map(stored),
    ];
    expect(keysIn(backUp(...made))).toEqual([]);
  });

  test("a namespace's policy takes no mark, and a Placement takes one and loses its owner", () => {
    const policy = object(SKERRY, "PropagationPolicy", { namespace: "shop", name: "all" });
    expect(backUp(source(), placement(), policy).manifests.map(({ metadata }) => metadata)).toEqual([
      { namespace: "shop", name: "settings" },
      { namespace: "shop", name: "settings-configmap", annotations: { [BACKUP_MARK]: "abcdefgh" } },
      { namespace: "shop", name: "all" },
    ]);
  });

  test("a Service keeps the numbers that were chosen, goes ahead of those that chose none, and renders the same", () => {
    const service = (name, fields) =>
      object(
        "v1",
        "Service",
        { name, managedFields: [{ fieldsV1: { "f:spec": fields } }] },
        { spec: { clusterIP: "10.0.0.1", clusterIPs: ["10.0.0.1"], ports: [{ port: 80, nodePort: 31000 }] } },
      );
    const services = [service("chosen", { "f:clusterIP": {} }), service("allocated", {})];
    const { manifests } = backUp(...services);
    expect(manifests.map(({ spec }) => spec)).toEqual([
      { clusterIP: "10.0.0.1", ports: [{ port: 80 }] },
      { ports: [{ port: 80 }] },
    ]);
    expect(portableOf(stored(manifests[0]))).toEqual(portableOf(services[0]));
  });

  test("a claim leaves its default class behind, which the next hub would take for a choice", () => {
    const metadata = { namespace: "shop", name: "data", managedFields: [] };
    const claim = object("v1", "PersistentVolumeClaim", metadata, { spec: { storageClassName: "local" } });
    expect(backUp(claim).manifests[0].spec).toEqual({});
  });
});

describe("a decision", () => {
  const carried = (candidate, spec) => {
    const { apiVersion, kind } = candidate;
    const { manifests } = backUp(
      candidate,
      placement({}, { resource: { ...resource, apiVersion, kind }, ...spec }),
    );
    const [isIt, isPlacement] = [kind, "Placement"].map((name) => (manifest) => manifest.kind === name);
    return { ...manifests.find(isPlacement).spec, restored: stored(manifests.find(isIt)) };
  };
  const named = { namespace: "shop", name: "settings" };
  const job = object("batch/v1", "Job", { ...named, labels: { "controller-uid": "uid" } }, { spec: {} });

  test("that was up to date does not take the restore for an edit, and one that was behind stays so", () => {
    const secret = object("v1", "Secret", named);
    expect(carried(secret, { content: contentHashOf(secret) }).content).toBeUndefined();
    expect(carried(secret, { content: "0", inputs: "old" })).toMatchObject({ content: "0", inputs: "old" });

    const { inputs, restored } = carried(job, { inputs: builtInTypes.read(job).inputs });
    expect(inputs).toBe(builtInTypes.read(restored).inputs);
  });

  test.each([
    ["keeps the Job's run", "uid", 1, true],
    ["keeps one from before the last restore", "earlier", 0, true],
    ["drops that of an earlier Job of the name", "earlier", 1, false],
  ])("%s", (_, uid, epoch, isKept) => {
    const run = { id: "first", uid, epoch, clusters: [{ name: "a", state: "Complete" }] };
    expect(carried(job, { run }).run).toEqual(isKept ? run : undefined);
  });
});

describe("deletions under way", () => {
  const withdrawals = [{ cluster: "b", action: "Delete", id: "1" }];
  const summaryOf = ({ manifests, stranded }) => [
    ...manifests.map(({ kind, spec }) =>
      kind === "PendingRemoval" ? `${spec.action} in ${spec.cluster}` : kind,
    ),
    ...stranded.map(({ name }) => `${name} is stranded`),
  ];
  const owed = object(
    SKERRY,
    "PendingRemoval",
    { name: "x" },
    {
      spec: { cluster: "b", resource: { ...resource, namespace: "shop" }, action: "Delete" },
    },
  );
  const unserved = { resource: { apiVersion: "example.test/v1", kind: "Widget", name: "settings" } };

  test.each([
    ["a source that has gone", [placement(GOING)], ["Delete in a"]],
    ["one whose Placement is about to be collected", [placement()], ["Delete in a"]],
    ["one that was orphaned", [placement({ ownerReferences: [] })], ["Release in a"]],
    [
      "one that is being orphaned",
      [source({ ...GOING, finalizers: ["orphan"] }), placement()],
      ["Release in a"],
    ],
    ["one that a finalizer holds", [source(GOING), placement()], ["settings is stranded"]],
    [
      "one in a namespace that is going",
      [object("v1", "Namespace", { name: "shop", ...GOING }), source(), placement(GOING)],
      ["Delete in a"],
    ],
    ["withdrawals", [placement(GOING, { withdrawals })], ["Delete in a", "Delete in b"]],
    [
      "withdrawals that are recorded already",
      [placement(GOING, { withdrawals, clusters: [] }), owed],
      ["Delete in b"],
    ],
    [
      "withdrawals of a living source",
      [source(), placement({}, { withdrawals })],
      ["ConfigMap", "Placement"],
    ],
    [
      "a Placement that is going under a living source",
      [source(), placement(GOING)],
      ["ConfigMap", "Placement"],
    ],
    ["a source of a kind that was not listed", [placement({}, unserved)], ["Placement"]],
    ["the same, with its Placement going", [placement(GOING, unserved)], ["settings is stranded"]],
  ])("%s", (_, objects, expected) => {
    expect(summaryOf(backUp(...objects))).toEqual(expected);
  });
});

test("each removal is limited to the copies that the backup knows", () => {
  const withdrawals = [
    { cluster: "b", action: "Delete", id: "1" },
    { cluster: "c", action: "Delete", id: "0", notAfter: "0.5" },
  ];
  const bounds = (...objects) =>
    JSON.stringify(backUp(...objects).manifests).match(/(?<="notAfter":")[\d.]+/g);
  expect(bounds(source(), placement({}, { withdrawals }))).toEqual(["1.70", "0.5"]);
  expect(bounds(placement(GOING, { withdrawals }))).toEqual(["1.70", "1.70", "0.5"]);
});

test("a removal that a Placement and its stand-in both owe is recorded once", () => {
  expect(keysIn(backUp(placement(GOING), placement({ ...GOING, name: "stand-in" })))).toHaveLength(1);
});

describe("a restore", () => {
  const identity = object(SKERRY, "Hub", { name: "hub" }, { spec: {} });
  const [hub, ...rest] = backUp(identity, source(), placement()).manifests.map(stored);
  const gapsWith = (...objects) => gapsIn(storeOf([hub, ...objects]), hub);

  test("that is whole has no gap", () => {
    expect(gapsWith(...rest)).toEqual([]);
  });

  test("names a source that is missing", () => {
    expect(gapsWith(rest[1])).toEqual([
      "ConfigMap shop/settings is missing, so its copies would be released",
      "ConfigMap: 0 of the backup's 1 have arrived",
    ]);
  });

  test("names an override that is missing, though another has come in its place", () => {
    const overrides = [{ kind: "OverridePolicy", name: "regional", generation: 1, rules: [] }];
    const overridden = { ...rest[1], spec: { ...rest[1].spec, overrides } };
    const other = object(SKERRY, "OverridePolicy", { namespace: "shop", name: "other" });
    expect(gapsWith(rest[0], overridden, other)).toEqual([
      "OverridePolicy shop/regional is missing, so copies would change",
    ]);
  });

  test("does not take a Placement that the scheduler made meanwhile for the backup's", () => {
    expect(gapsWith(rest[0], placement())).toEqual([
      "Placement.skerry.dev: 0 of the backup's 1 have arrived",
    ]);
  });
});
