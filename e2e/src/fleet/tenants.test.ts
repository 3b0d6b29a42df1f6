/** Simulated nodes run no control plane. These stories go as far as the host's API server, and e2e/real has the rest. */
import {
  API_VERSION,
  clusterRef,
  kubeconfigSecretOf,
  PORT_CLAIMS,
  readSecret,
  systemSecret,
  tenantIdOf,
} from "@skerry/api";
import { manifestAt } from "@skerry/kube";
import { expect, onTestFinished, test } from "vitest";
import { consoleAs } from "../support/console.ts";
import { useFleet } from "../support/fleet.ts";
import { namespace, objectIn, policy } from "../support/manifests.ts";
import { ok, refused } from "../support/run.ts";
import { conditionOfTenant, tenant } from "../support/tenants.ts";

const fleet = await useFleet();
const {
  hub,
  members: [host],
} = fleet;
await hub.put(namespace("tenants"));

const inOrder = (a, b) => a.localeCompare(b);
const until = async (manifest, type, reason) => {
  await expect.poll(() => conditionOfTenant(hub, manifest, type)).toMatchObject({ reason });
  return (await conditionOfTenant(hub, manifest, type)).message;
};
const remove = async (...manifests) => {
  for (const manifest of manifests) await hub.delete(manifest);
  for (const manifest of manifests) await expect.poll(() => hub.get(manifest)).toBeUndefined();
};

test("the host takes every part, konnectivity's too, and a tenant that never came up leaves nothing", async () => {
  const whole = tenant("whole", {
    replicas: 2,
    etcd: { replicas: 3 },
    konnectivity: true,
    expose: { type: "LoadBalancer", addresses: ["localhost"] },
    podRanges: ["fd00:1::/56", "10.244.0.0/16"],
    serviceRanges: ["fd00:2::/112", "10.112.0.0/16"],
    machines: [{ name: "workers", count: 2 }],
    deletionPolicy: "Delete",
  });
  const id = tenantIdOf(whole.metadata);
  await hub.put(policy("tenants"), whole);
  onTestFinished(() => hub.delete(policy("tenants")));

  const pods = () => host.list({ apiVersion: "v1", kind: "Pod" }, id);
  await expect
    .poll(async () =>
      (await pods()).map(({ spec }) => spec.containers.map(({ name }) => name).join()).toSorted(inOrder),
    )
    .toEqual([
      "etcd",
      "etcd",
      "etcd",
      "kube-apiserver,konnectivity-server",
      "kube-apiserver,konnectivity-server",
    ]);
  expect(await until(whole, "Ready", "PodFailing")).toContain("--real-nodes");
  expect(await until(whole, "Machines", "TooFewMachines")).toContain("asks for 2 machines, and 0 can be had");
  expect(await ok(fleet.skerry("tenant", "kubeconfig", "whole", "-n", "tenants"))).toContain(
    "server: https://localhost:6443",
  );

  await fleet.roundTrip();
  expect(await fleet.placementOf(await hub.get(kubeconfigSecretOf(whole.metadata)))).toBeUndefined();
  const { items } = await consoleAs(fleet.lab.consoleUrl, fleet.lab.consoleToken).get("/members");
  expect(items[0].tenants).toMatchObject([{ name: "whole", phase: "Provisioning", machines: 0 }]);
  expect(await refused(fleet.skerry("unjoin", "member-1"))).toContain("host of the tenant tenants/whole");

  await remove(whole);
  expect(await host.get(namespace(id))).toBeUndefined();
  expect(await hub.get(systemSecret(id))).toBeUndefined();
  expect(await hub.get(kubeconfigSecretOf(whole.metadata))).toBeUndefined();
  expect(await fleet.eventsAbout(whole, "tenant.deleted")).toMatchObject([{ retained: false }]);
});

test("etcd can be edited after its storage class is taken away, and only new claims lose the class", async () => {
  const classy = tenant("classy", { etcd: { storageClass: "roomy" }, deletionPolicy: "Delete" });
  const inHost = objectIn(tenantIdOf(classy.metadata));
  const [set, claim] = [
    inHost("apps/v1", "StatefulSet", "etcd-1"),
    inHost("v1", "PersistentVolumeClaim", "data-etcd-1-0"),
  ];
  const roomy = objectIn(undefined)("storage.k8s.io/v1", "StorageClass", "roomy", {
    provisioner: "simulated.skerry.dev",
    allowVolumeExpansion: true,
  });
  await host.put(roomy);
  onTestFinished(() => host.delete(roomy));
  await hub.put(classy);
  await expect.poll(async () => (await host.get(claim))?.status.phase).toBe("Bound");
  await expect.poll(() => host.get(set)).toBeDefined();

  await hub.patch(classy, {
    spec: { etcd: { storageClass: null, size: "9Gi" }, extraArgs: { etcd: ["--log-level=warn"] } },
  });
  await expect
    .poll(async () => (await host.get(set)).spec.template.spec.containers[0].args)
    .toContain("--log-level=warn");
  await expect
    .poll(async () => (await host.get(claim)).spec)
    .toMatchObject({ storageClassName: "roomy", resources: { requests: { storage: "9Gi" } } });

  await host.delete(set);
  await expect
    .poll(async () =>
      (await host.get(set))?.spec.volumeClaimTemplates.map(({ spec }) => spec.storageClassName),
    )
    .toEqual([undefined]);
  await remove(classy);
});

test("tenants that come at once share no port, and one for which none is left makes nothing until it gets one", async () => {
  const onPort = (name) =>
    tenant(name, { expose: { type: "HostPort", addresses: ["127.0.0.1"] }, deletionPolicy: "Delete" });
  const all = ["one", "two", "three"].map(onPort);
  await hub.put(all[0]);
  expect(await until(all[0], "Ready", "NoFreePort")).toContain("set spec.tenantPorts");
  await Promise.all(all.map((one) => hub.put(one)));
  await hub.patch(clusterRef("member-1"), { spec: { tenantPorts: { first: 33_001, last: 33_002 } } });
  onTestFinished(() => hub.patch(clusterRef("member-1"), { spec: { tenantPorts: null } }));

  const endpoints = (tenants) =>
    Promise.all(tenants.map(async (one) => (await hub.get(one)).status?.endpoint));
  const both = ["https://127.0.0.1:33001", "https://127.0.0.1:33002"];
  await expect.poll(async () => (await endpoints(all)).toSorted(inOrder)).toEqual([...both, undefined]);
  const loser = all[(await endpoints(all)).indexOf(undefined)];
  await expect
    .poll(() => until(loser, "Ready", "NoFreePort"))
    .toContain("33001 to 33002 of member-1 are all taken");
  expect(await host.get(namespace(tenantIdOf(loser.metadata)))).toBeUndefined();

  const [first, second] = all.filter((one) => one !== loser);
  await remove(first);
  await expect.poll(async () => (await endpoints([second, loser])).toSorted(inOrder)).toEqual(both);
  await remove(second, loser);
  expect(readSecret(await hub.get(PORT_CLAIMS))).toEqual({});
});

test("a tenant whose keys are lost gets no new ones, says what to put back, and goes on with that", async () => {
  const keyless = tenant("keyless", { deletionPolicy: "Delete" });
  const id = tenantIdOf(keyless.metadata);
  const vault = systemSecret(id);
  const lookAgain = (turn) => hub.patch(keyless, { spec: { certificates: { renew: turn } } });
  await hub.put(keyless);
  await expect.poll(() => host.get(namespace(id))).toBeDefined();
  const { data } = await hub.get(vault);

  await hub.delete(vault);
  await lookAgain("1");
  expect(await until(keyless, "Ready", "KeysLost")).toContain(`namespace ${id} is left from a tenant`);
  expect(await hub.get(vault)).toBeUndefined();
  expect((await host.get(namespace(id))).metadata.deletionTimestamp).toBeUndefined();

  await hub.put(manifestAt(vault, { data }));
  await lookAgain(null);
  await expect.poll(async () => (await conditionOfTenant(hub, keyless, "UpToDate"))?.status).toBe("False");
  const authoritiesIn = (secret) => JSON.parse(readSecret(secret).keys).authorities;
  expect(authoritiesIn(await hub.get(vault))).toEqual(authoritiesIn({ data }));
  await remove(keyless);
});

test("a spec that cannot work is refused by the hub, or says why and can be deleted", async () => {
  for (const [spec, cause] of [
    [{ version: "1.34" }, "spec.version"],
    [{ etcd: { replicas: 2 } }, "must be 1, 3 or 5"],
    [{ expose: { type: "HostPort" } }, "HostPort needs an address"],
    [{ admission: { disable: ["NodeRestriction"] } }, "stays on"],
    [{ virtualNodes: { clusters: ["member-2"], namespaces: ["a"] } }, "set join too"],
    [{ certificates: { lifetime: "5m" } }, "at least 1h"],
  ])
    expect(await refused(hub.kubectl("create --dry-run=server -f -", tenant("bad", spec)))).toContain(cause);

  const [lost, narrow] = [
    tenant("lost", { host: "nowhere" }),
    tenant("narrow", { podRanges: ["10.112.0.0/20"] }),
  ];
  await hub.put(lost, narrow);
  expect(await until(lost, "Ready", "UnknownMember")).toContain("join it, or correct the name");
  expect(await until(narrow, "Ready", "BadRanges")).toContain("overlaps serviceRanges");
  expect(await refused(fleet.skerry("tenant", "kubeconfig", "lost", "-n", "tenants"))).toContain(
    "no kubeconfig yet",
  );
  expect(await refused(fleet.skerry("tenant", "kubeconfig", "lost"))).toContain("name its namespace with -n");
  await remove(lost, narrow);
});

test("a namespace's administrator sees its tenants, and can make neither one nor a Machine", async () => {
  const RBAC = "rbac.authorization.k8s.io";
  const subjects = [{ apiGroup: RBAC, kind: "User", name: "lead" }];
  await hub.put(
    objectIn("tenants")(`${RBAC}/v1`, "RoleBinding", "lead", {
      subjects,
      roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "admin" },
    }),
  );
  await expect.poll(async () => (await hub.kubectl("--as=lead -n tenants get tenants")).status).toBe(0);
  const machine = objectIn(undefined)(API_VERSION, "Machine", "mine", { spec: { host: "member-1" } });
  for (const manifest of [tenant("mine"), machine])
    expect(await refused(hub.kubectl("--as=lead create -f -", manifest))).toContain("forbidden");
});

test("a reader of the console hears of a Machine that comes and goes", async () => {
  const machine = objectIn(undefined)(API_VERSION, "Machine", "heard", { spec: { host: "member-1" } });
  const { messages } = await consoleAs(fleet.lab.consoleUrl, fleet.lab.consoleToken).follow("/changes");
  const shown = () => {
    const [card] = messages.findLast(({ data }) => data.members)?.data.members ?? [];
    return card && (card.machines ?? []).map(({ name }) => name);
  };
  await expect.poll(shown).toEqual([]);

  await hub.put(machine);
  await expect.poll(shown).toEqual(["heard"]);
  await remove(machine);
  await expect.poll(shown).toEqual([]);
});
