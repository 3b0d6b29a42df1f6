import { Cluster, readSecret, TenantCluster, tenantIdOf } from "@skerry/api";
import { outcomes } from "@skerry/bus";
import { keyOf } from "@skerry/kube";
import { expect, test } from "vitest";
import { clusterOf, textOf, topicIn } from "../../../formats/samples.ts";
import { install } from "./add-ons/install.ts";
import { manifestsIn } from "./add-ons/template.ts";
import { freshKeys } from "./keys/keys.ts";
import { subjectsOf } from "./keys/subjects.ts";
import { renderPlane } from "./plane/render.ts";
import { deliver } from "./tenant/deliver.ts";
import { holdPorts } from "./tenant/ports.ts";
import { recall } from "./tenant/recall.ts";
import { readVault } from "./tenant/vault.ts";

const { signal } = new AbortController();
const [hub, host] = [clusterOf("v1/hub.jsonl"), clusterOf("v1/member-1.jsonl")];
/** Any write fails, for want of a method. */
const readOnly = (cluster) => ({ get: async (ref) => cluster.at(keyOf(ref)) });

const tenant = TenantCluster.parse(hub.at("TenantCluster.skerry.dev/tenants/team-a"));
const [id, { spec }] = [tenantIdOf(tenant.metadata), tenant];
const site = {
  cluster: Cluster.parse(hub.at("Cluster.skerry.dev//member-1")),
  kube: readOnly(host),
  context: { hub: readOnly(hub) },
};
const stored = readSecret(hub.at(`Secret/skerry-system/${id}`));

test("a released tenant's ledger and keys open whole, and none is issued anew", async () => {
  const { ledger, keys } = await readVault(site.context.hub, id, signal);
  expect({ ledger, keys }).toMatchObject({
    ledger: JSON.parse(stored.ledger),
    keys: JSON.parse(stored.keys),
  });

  const terms = { subjects: subjectsOf(id, spec, ledger.address), settings: spec.certificates };
  const onTheDay = Date.parse(tenant.metadata.creationTimestamp) + 60_000;
  expect(await freshKeys(id, keys, terms, onTheDay)).toEqual(keys);
});

test("the ledger of one that is being upgraded and restored opens whole, from its host's copy", async () => {
  const text = textOf("v1/tenant-ledger.json");
  const namespace = { metadata: { annotations: { "skerry.dev/ledger": text } } };

  const { ledger } = await recall({ ...site, kube: { get: async () => namespace } }, tenant, signal);
  expect(ledger).toMatchObject(JSON.parse(text));
});

test("without its Secret, one that has served is not taken for new, though its host has no trace of it", async () => {
  const empty = { get: async () => undefined };
  const recallWith = (status) =>
    recall({ kube: empty, context: { hub: empty } }, { ...tenant, status }, signal);

  expect(await recallWith({ version: spec.version })).toEqual({
    reason: "KeysLost",
    message: expect.stringContaining(`${id} is gone, and with it the tenant's keys`),
  });
  expect(await recallWith(undefined)).toEqual({ vault: undefined, ledger: undefined });
});

test("it keeps the port that it has claimed", async () => {
  expect(await holdPorts(site, id, 1, signal)).toEqual([33_001]);
});

test("its control plane is ordered as the host has it, so nothing restarts", async () => {
  const { vault, ledger } = await recall(site, tenant, signal);
  const ordered = new Map();
  const outbox = { holds: () => false, put: async (key, { digest }) => ordered.set(key, digest) };
  await deliver({ ...site, epoch: 1, outbox }, renderPlane({ id, spec, ledger, keys: vault.keys }));

  const applied = [...topicIn("v1/bus.jsonl", outcomes("member-1"))].filter(([key]) => key.includes(id));
  expect(Object.fromEntries(ordered)).toEqual(
    Object.fromEntries(applied.map(([key, { digest }]) => [key, digest])),
  );
});

test("a released add-on is known by its marks and its list, and needs no write", async () => {
  const api = readOnly(clusterOf("v1/tenant.jsonl"));
  const manifests = manifestsIn(textOf("v1/tenant-add-on.yaml"), { name: tenant.metadata.name });
  expect(await install(api, { id, manifests, isWhole: true }, signal)).toEqual([]);
});
