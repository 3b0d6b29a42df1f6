/** Membership of a pool that is written on network interfaces, and on the models that scale sets make them from. */
import type { Family } from "@skerry/ip";
import type { Arm } from "../arm/client.ts";
import { asError, hasStatus } from "../arm/error.ts";
import { Held } from "../arm/held.ts";
import { computeId, nameIn, same } from "../arm/id.ts";
import { withChildren } from "../arm/resource.ts";
import type { Azure } from "../connect.ts";
import { type Card, crowdedAmong, Machine, Nic, primaryOf, ScaleSet } from "../machines/compute.ts";
import { parseMachineId } from "../machines/machine-id.ts";
import { inParallel } from "../parallel.ts";

/** Joins a pool with the primary address of that family. Without a family, leaves it. */
export interface Move {
  readonly poolId: string;
  readonly family?: Family;
}

function moved<Item extends Card>(card: Item, { poolId, family }: Move, owner: string): Item {
  const all = card.properties.ipConfigurations;
  const chosen = primaryOf(
    all.filter(({ properties }) => same(properties.privateIPAddressVersion ?? "IPv4", family)),
  );
  if (family && !chosen) throw new Error(`${owner} has no ${family} address`);
  const ipConfigurations = all.map((one) => {
    const pools = one.properties.loadBalancerBackendAddressPools;
    const others = pools.filter(({ id }) => !same(id, poolId));
    const isIn = others.length < pools.length;
    if (family ? one !== chosen || isIn : !isIn) return one;
    const loadBalancerBackendAddressPools = family ? [...pools, { id: poolId }] : others;
    return { ...one, properties: { ...one.properties, loadBalancerBackendAddressPools } };
  });
  return withChildren<Card>(card, { ipConfigurations }) as Item;
}

/** Undefined if that changes nothing. */
function movedAll(cards: readonly Card[], move: Move, owner: string): Card[] | undefined {
  const next = cards.map((card) =>
    move.family && card !== primaryOf(cards) ? card : moved(card, move, owner),
  );
  return next.some((card, index) => card !== cards[index]) ? next : undefined;
}

const cardsOf = (set: ScaleSet) =>
  set.properties.virtualMachineProfile?.networkProfile?.networkInterfaceConfigurations ?? [];

export const isIn = (set: ScaleSet, poolId: string): boolean =>
  movedAll(cardsOf(set), { poolId }, set.name) !== undefined;

export const scaleSetsOf = async ({ arm, config }: Azure, signal: AbortSignal): Promise<ScaleSet[]> =>
  (await arm.list(ScaleSet, computeId(config, "virtualMachineScaleSets"), signal)) ?? [];

/** Gives the cause of each that failed. Those of one ID go in their order. Many instances of one scale set are read as a list. */
export async function moveAll<Item extends { readonly id: string; readonly change: Move }>(
  azure: Azure,
  moves: readonly Item[],
  signal: AbortSignal,
): Promise<Map<Item, Error>> {
  const failures = new Map<Item, Error>();
  const ids = [...new Set(moves.map(({ id }) => id))];
  const listed = await instancesAmong(azure, ids, signal);
  await inParallel(ids, async (id) => {
    for (const [turn, item] of moves.filter((one) => one.id === id).entries())
      await move(azure, id, item.change, turn === 0 ? listed.get(id.toLowerCase()) : undefined, signal).catch(
        (error: unknown) => failures.set(item, asError(error)),
      );
  });
  return failures;
}

/**
 * By ID in lower case. A list grows old while its instances are written, so only a copy with an ETag will do. Network
 * interfaces are not listed, since the write of one that has been deleted meanwhile could make it anew.
 */
async function instancesAmong({ arm }: Azure, ids: readonly string[], signal: AbortSignal) {
  const sets = crowdedAmong(ids.flatMap((id) => parseMachineId(id)?.scaleSet ?? []));
  const lists = await Promise.all(
    sets.map((set) => arm.list(Machine, `${set}/virtualMachines`, signal).catch(() => undefined)),
  );
  const usable = lists.flatMap((list) => list ?? []).filter(({ etag }) => etag);
  return new Map(usable.map((machine) => [machine.id.toLowerCase(), machine]));
}

/** Whether there was anything to write. */
async function moveInstance(arm: Arm, machine: Machine, change: Move, signal: AbortSignal): Promise<boolean> {
  const profile = machine.properties.networkProfileConfiguration;
  const cards = profile && movedAll(profile.networkInterfaceConfigurations, change, machine.name);
  if (!cards) return false;
  const properties = { networkProfileConfiguration: { ...profile, networkInterfaceConfigurations: cards } };
  const body = { location: machine.location, etag: machine.etag, properties };
  await arm.write(machine.id, body, signal);
  return true;
}

/** The instance may have changed or gone since it was listed. */
function unlessStale(error: unknown): false {
  if (!hasStatus(error, 400, 404, 412)) throw error;
  return false;
}

/**
 * For a scale set, an instance of one, or a network interface. The compute provider merges what it is sent, and
 * hides a machine's secrets from a read, so only the network profile is sent to it.
 */
async function move(
  { arm }: Azure,
  id: string,
  change: Move,
  listed: Machine | undefined,
  signal: AbortSignal,
): Promise<void> {
  if (/\/virtualMachineScaleSets\/[^/]+$/i.test(id)) {
    const set = await arm.get(ScaleSet, id, signal);
    const cards = set && movedAll(cardsOf(set), change, set.name);
    if (!cards) return;
    const networkProfile = {
      ...set.properties.virtualMachineProfile?.networkProfile,
      networkInterfaceConfigurations: cards,
    };
    const body = {
      location: set.location,
      etag: set.etag,
      properties: { virtualMachineProfile: { networkProfile } },
    };
    await arm.write(id, body, signal);
  } else if (/\/virtualMachines\/[^/]+$/i.test(id)) {
    if (listed && (await moveInstance(arm, listed, change, signal).catch(unlessStale))) return;
    const machine = await arm.get(Machine, id, signal);
    if (machine && !machine.properties.networkProfileConfiguration && change.family)
      throw new Error(`the instance ${machine.name} has no network profile yet`);
    if (machine) await moveInstance(arm, machine, change, signal);
  } else {
    const nic = await arm.get(Nic, id, signal);
    if (!nic) return;
    const held = new Held(arm, { schema: Nic, blank: nic }, nic);
    const [failure] = (await held.amend([[id, (one) => moved(one, change, nameIn(id))]], signal)).values();
    if (failure) throw failure;
  }
}
