import { CLAIMS, TENANCY_FINALIZER, type TenantCluster } from "@skerry/api";
import { hasFinalizer, type Kube, refOf, setFinalizer } from "@skerry/kube";
import type { Result, Trouble } from "@skerry/runtime";
import { keepAddOns } from "../add-ons/keep.ts";
import { firstExpiryOf } from "../keys/keys.ts";
import { endpointOf } from "../life/ledger.ts";
import type { Standing } from "../life/status.ts";
import { inTime } from "../limits.ts";
import { borrow } from "../machines/borrow.ts";
import { apiServerName, CONTROLLERS, etcdName } from "../plane/names.ts";
import type { Site } from "../site.ts";
import { asTrouble, isPassing, passing } from "../trouble.ts";
import { deliver, sweep } from "./deliver.ts";
import { keepKubeconfig } from "./kubeconfig.ts";
import { keepMembership, memberOf } from "./membership.ts";
import { whyUnreachable } from "./probe.ts";
import { publishTenant } from "./publish.ts";
import { checkData, settle, type Settled } from "./settle.ts";
import { tearDown } from "./tear-down.ts";

/** Nothing tells of a change inside a tenant, of an add-on's edit, or of a certificate's age. */
const LOOK_MS = 30_000;
const TROUBLED_MS = 5000;
const SOON_MS = 1000;

export async function tendTenant(site: Site, tenant: TenantCluster, signal: AbortSignal): Promise<Result> {
  const { context } = site;
  const isDeleting = tenant.metadata.deletionTimestamp !== undefined;
  // Its echo brings the tenant back here.
  if (!hasFinalizer(tenant, TENANCY_FINALIZER))
    return setFinalizer(context.hub, tenant, { name: TENANCY_FINALIZER, isHeld: !isDeleting }, signal);

  const found = await (isDeleting ? tearDown : lookAfter)(site, tenant, signal).catch(
    asTrouble("Failed", signal),
  );
  if (!found) return;
  const standing: Standing = "reason" in found ? { kind: "stuck", trouble: found } : found;
  await publishTenant(context, tenant, standing, signal);

  const troubles = (standing.kind === "stuck" ? [standing.trouble] : Object.values(standing.aspects)).filter(
    (aspect) => typeof aspect === "object",
  );
  return {
    kind: "wait",
    ms: troubles.some(isPassing) ? SOON_MS : troubles.length > 0 ? TROUBLED_MS : LOOK_MS,
  };
}

async function lookAfter(
  site: Site,
  tenant: TenantCluster,
  signal: AbortSignal,
): Promise<Standing | Trouble> {
  const settled = await settle(site, tenant, signal);
  if ("reason" in settled) return settled;
  const { plan, parts, observation } = settled;
  const { id, ledger, keys } = plan;
  await deliver(site, parts);
  await sweep(
    site,
    id,
    parts.map(({ manifest }) => refOf(manifest)),
    ({ kind, name }) => kind === CLAIMS.kind && ledger.discarded.includes(name),
  );

  const { address, era } = ledger;
  const reached =
    address && observation.isUp(apiServerName(era))
      ? await reach(tenant, site.connections.to(id, { address, era, keys }), endpointOf(address), signal)
      : undefined;
  const api = reached && !("reason" in reached) ? reached : undefined;
  const addOns = api
    ? await inTime((scope) => keepAddOns(site, tenant, plan, api, scope), signal).catch(
        asTrouble("AddOnFailed", signal),
      )
    : "unknown";
  const lost =
    api &&
    (await inTime((scope) => checkData(site, tenant, settled, api, scope), signal).catch(
      asTrouble("Unreachable", signal),
    ));
  const ready =
    (await keepKubeconfig(site.context.hub, tenant, plan, signal)) ??
    (reached && "reason" in reached ? reached : (lost ?? (await whyDown(settled, signal))));

  const serving = ready ? undefined : api;
  const machines = await borrow(
    site,
    tenant,
    { api: serving, version: ledger.version ?? ledger.target },
    signal,
  );
  const joined = await inTime((scope) => keepMembership(site, tenant, plan, serving, scope), signal).catch(
    asTrouble("JoinFailed", signal),
  );
  return {
    kind: "tended",
    ledger,
    aspects: {
      Ready: ready,
      UpToDate: await whyBehind(settled, signal),
      Machines: machines.trouble,
      AddOns: addOns,
      Joined: joined,
    },
    machines: machines.serving,
    member: memberOf(site.context, id)?.metadata.name,
    certificatesExpire: firstExpiryOf(keys),
  };
}

async function reach(
  tenant: TenantCluster,
  api: Kube,
  endpoint: string,
  signal: AbortSignal,
): Promise<Kube | Trouble> {
  const ask = (scope: AbortSignal) => api.transport.request({ path: "/readyz" }, scope);
  return (await whyUnreachable(tenant, endpoint, ask, signal)) ?? api;
}

async function whyDown({ plan: { ledger }, observation, astray }: Settled, signal: AbortSignal) {
  if (!ledger.address) return observation.refusal() ?? astray;
  const down = [etcdName(ledger.era), apiServerName(ledger.era), ...CONTROLLERS].filter(
    (name) => !observation.isUp(name),
  );
  if (down.length === 0) return undefined;
  return (await observation.diagnose(down, signal)) ?? passing("Starting", `it waits for ${down.join(", ")}`);
}

async function whyBehind({ observation, astray, due }: Settled, signal: AbortSignal) {
  const refusal = [due, astray].find((trouble) => trouble && !isPassing(trouble)) ?? observation.refusal();
  const unsettled = observation.unsettled();
  if (refusal || unsettled.length === 0) return refusal ?? due ?? astray;
  return (
    (await observation.diagnose(unsettled, signal)) ??
    due ??
    passing("Updating", `it waits for ${unsettled.join(", ")}`)
  );
}
