/** Brings a tenant's ledger and keys up to date. Each is stored before anything is ordered from it. */
import { namespaceRef, type TenantCluster, tenantIdOf } from "@skerry/api";
import type { Event } from "@skerry/bus";
import { digestOf, type Kube, refOf, sameJson } from "@skerry/kube";
import { idOf, type Trouble } from "@skerry/runtime";
import { freshKeys, reissuedIn } from "../keys/keys.ts";
import { subjectsOf } from "../keys/subjects.ts";
import type { News } from "../life/advance.ts";
import { firstLedger, type Ledger, withClassNoted } from "../life/ledger.ts";
import { objectionTo } from "../life/objection.ts";
import { advanceVouched, type Data } from "../life/vouch.ts";
import { inTime, PROBE_MS } from "../limits.ts";
import { isLentTo } from "../machines/assign.ts";
import type { Blueprint, Part } from "../plane/pods.ts";
import { renderPlane } from "../plane/render.ts";
import type { Site } from "../site.ts";
import { findAddress } from "./address.ts";
import { Observation } from "./observe.ts";
import { holdPorts } from "./ports.ts";
import { recall } from "./recall.ts";
import { type Vault, writeVault } from "./vault.ts";

export interface Settled {
  readonly vault: Vault;
  readonly plan: Blueprint;
  readonly parts: readonly Part[];
  readonly observation: Observation;
  /** Why its address is not the one that the spec asks for. */
  readonly astray: Trouble | undefined;
  readonly due: Trouble | undefined;
}

export async function settle(
  site: Site,
  tenant: TenantCluster,
  signal: AbortSignal,
): Promise<Settled | Trouble> {
  const { metadata, spec } = tenant;
  const id = tenantIdOf(metadata);
  const recalled = await recall(site, tenant, signal);
  if ("reason" in recalled) return recalled;
  let { vault } = recalled;
  const objection = objectionTo(spec, recalled.ledger);
  if (objection) return objection;

  const [{ type }, hasTunnel] = [spec.expose, spec.konnectivity ?? false];
  const hostPorts = await holdPorts(site, id, type !== "HostPort" ? 0 : hasTunnel ? 2 : 1, signal);
  // Without its ports, a tenant that runs stays where it is reached, and a new one does not begin.
  if ("reason" in hostPorts && !vault) return hostPorts;
  const known = withClassNoted(recalled.ledger ?? firstLedger(spec), spec);
  const exposed = "reason" in hostPorts ? known : { ...known, exposure: { type, hasTunnel, hostPorts } };
  const found =
    "reason" in hostPorts ? hostPorts : await findAddress(site, { id, spec, ledger: exposed }, signal);
  const astray = "reason" in found ? found : undefined;
  let ledger: Ledger = "reason" in found ? exposed : { ...exposed, address: found };

  const kubelets = site.context.view.machines(spec.host).flatMap((machine) => {
    const version = isLentTo(machine, tenant) && machine.status?.loan?.node.kubeletVersion;
    return version ? [{ machine: machine.metadata.name, version }] : [];
  });
  for (;;) {
    vault = await store(site, tenant, ledger, vault, signal);
    ({ ledger } = vault);
    const plan = { id, spec, ledger, keys: vault.keys };
    const parts = renderPlane(plan);
    const observation = new Observation(site, id, parts);
    const { isDone, endOf, isUp, hasBegun, isGone } = observation;
    const seen = { isDone, endOf, isUp, hasBegun, isGone, kubelets, now: new Date() };
    const next = await advanceVouched(tenant, ledger, seen, () => dataOf(site, plan, signal));
    if (next.ledger === ledger) return { vault, plan, parts, observation, astray, due: next.due };
    if (next.news) await site.context.emit(eventOf(tenant, next.news, ledger));
    ledger = next.ledger;
  }
}

async function dataOf(
  { connections }: Site,
  { id, ledger: { address, era, identity }, keys }: Blueprint,
  signal: AbortSignal,
): Promise<Data> {
  if (!address || identity === undefined) return "unknown";
  const api = connections.to(id, { address, era, keys });
  return inTime((scope) => identityOf(api, scope), signal, PROBE_MS).then(
    (found) => (found === identity ? "whole" : "blank"),
    () => "unknown",
  );
}

/** An API server that outlives its etcd's data does not make the namespace again. */
const identityOf = async (api: Kube, signal: AbortSignal) =>
  (await api.get(namespaceRef("kube-system"), signal))?.metadata.uid;

/** A blank etcd makes a tenant that looks healthy, and whose snapshots would push out the good ones. */
export async function checkData(
  site: Site,
  tenant: TenantCluster,
  { vault }: Settled,
  api: Kube,
  signal: AbortSignal,
): Promise<Trouble | undefined> {
  const { ledger } = vault;
  const identity = await (ledger.identity === undefined ? idOf : identityOf)(api, signal);
  const isBlank = (ledger.identity !== undefined && ledger.identity !== identity) || undefined;
  await store(site, tenant, { ...ledger, identity: ledger.identity ?? identity, isBlank }, vault, signal);
  return (
    isBlank && {
      reason: "DataLost",
      message:
        "its etcd has started from nothing, as after the loss of its claim: restore a snapshot. To start afresh, set deletionPolicy to Delete, and delete the tenant",
    }
  );
}

async function store(
  site: Site,
  tenant: TenantCluster,
  ledger: Ledger,
  before: Vault | undefined,
  signal: AbortSignal,
) {
  const { metadata, spec } = tenant;
  const id = tenantIdOf(metadata);
  const terms = { subjects: subjectsOf(id, spec, ledger.address), settings: spec.certificates };
  const keys = await freshKeys(id, before?.keys, terms, Date.now());
  if (before && sameJson([ledger, keys], [before.ledger, before.keys])) return before;

  const certificates = before?.ledger.version ? reissuedIn(keys, before.keys) : [];
  if (certificates.length > 0)
    await site.context.emit({
      name: "tenant.renewed",
      data: { resource: refOf(tenant), cluster: spec.host, certificates },
      occasion: digestOf(Object.values(before?.keys.issued ?? {}).map(({ cert }) => cert)),
    });
  return writeVault(
    site.context.hub,
    id,
    { ledger: { ...ledger, serial: ledger.serial + 1 }, keys },
    before,
    signal,
  );
}

function eventOf(tenant: TenantCluster, news: News, { lastEra, lastSnapshot }: Ledger): Event {
  const about = { resource: refOf(tenant), cluster: tenant.spec.host };
  const occasion = [tenant.metadata.uid, tenant.metadata.generation, lastEra, lastSnapshot].join();
  return news.name === "tenant.upgraded"
    ? { name: news.name, data: { ...about, from: news.from, to: news.to }, occasion }
    : { name: news.name, data: { ...about, snapshot: news.snapshot }, occasion };
}
