/**
 * Keeps the nodes in the balancers' pools. A pool lists addresses, which takes one write however many nodes there
 * are, or is joined by network interfaces, as upstream has it by default. One that has members keeps its way.
 */
import { canonical, type Family, familyOf } from "@skerry/ip";
import * as z from "zod";
import { asError } from "../arm/error.ts";
import { Held } from "../arm/held.ts";
import { networkId, same } from "../arm/id.ts";
import { withChildren } from "../arm/resource.ts";
import { isStack } from "../config/config.ts";
import type { Azure } from "../connect.ts";
import { nicIdOf, type ScaleSet } from "../machines/compute.ts";
import type { Inventory } from "../machines/inventory.ts";
import { unusedName } from "../names.ts";
import { isIn, type Move, moveAll, scaleSetsOf } from "./cards.ts";
import { poolNameOf } from "./frontends.ts";
import type { Backend } from "./layout.ts";
import { type LoadBalancer, Pool } from "./shapes.ts";

const StoredPool = Pool.extend({ id: z.string() });

/** The instance, or the network interface, that an IP configuration is part of. */
const ownerOf = (id: string) =>
  id
    .replace(
      /\/virtualMachineScaleSets\//i.test(id) ? /\/networkInterfaces\/.*$/i : /\/ipConfigurations\/.*$/i,
      "",
    )
    .toLowerCase();

function withAddresses<Item extends Pool>(
  pool: Item,
  nodes: readonly Backend[],
  family: Family,
  network: string,
): Item {
  const wanted = new Map(
    nodes.flatMap(({ name, addresses }) => {
      const ipAddress = addresses.find((address) => familyOf(address) === family);
      return ipAddress ? [[canonical(ipAddress), { name, properties: { ipAddress } }] as const] : [];
    }),
  );
  const before = pool.properties.loadBalancerBackendAddresses;
  const kept = before.filter(({ properties }) => wanted.delete(canonical(properties.ipAddress ?? "")));
  const next = withChildren<Pool>(pool, { loadBalancerBackendAddresses: [...kept, ...wanted.values()] });
  if (next === pool) return pool;
  // The network is named on the pool, or on each address, and never on both.
  const isOnEach =
    !pool.properties.virtualNetwork && before.some(({ properties }) => properties["virtualNetwork"]);
  const virtualNetwork = { id: network };
  const entries = [...kept];
  // An entry keeps its name when its address passes to another node, so a node's own name may be taken.
  for (const { name, properties } of wanted.values())
    entries.push({
      name: unusedName(name, entries),
      properties: { ...properties, ...(isOnEach && { virtualNetwork }) },
    });
  const properties = {
    ...(!isOnEach && { virtualNetwork }),
    ...pool.properties,
    loadBalancerBackendAddresses: entries,
  };
  return { ...pool, properties };
}

/** Lives for one pass. */
export class Pools {
  readonly #azure: Azure;
  readonly #cluster: string;
  readonly #inventory: Inventory;
  readonly #signal: AbortSignal;
  #scaleSets: Promise<ScaleSet[]> | undefined;

  constructor(azure: Azure, cluster: string, inventory: Inventory, signal: AbortSignal) {
    [this.#azure, this.#cluster, this.#inventory, this.#signal] = [azure, cluster, inventory, signal];
  }

  /** Gives a cause for each balancer, by ID, whose pools are not as wanted. */
  async fill(
    wanted: ReadonlyMap<LoadBalancer, readonly Backend[]>,
    all: readonly Backend[],
  ): Promise<Map<string, Error>> {
    const failures = new Map<string, Error>();
    const moves: { balancer: string; id: string; change: Move }[] = [];

    for (const [balancer, nodes] of wanted)
      for (const { pool, family } of this.#poolsOf(balancer)) {
        const plan = async () => {
          if (await this.#listsAddresses(balancer, pool)) return this.#list(pool, nodes, family);
          for (const one of await this.#moves(pool, nodes, all, family))
            moves.push({ balancer: balancer.id, ...one });
        };
        await plan().catch((error: unknown) => failures.set(balancer.id, asError(error)));
      }
    // An interface can be in only one balancer of each kind, so it leaves before it joins. A model goes before its instances.
    const stageOf = ({ id, change }: (typeof moves)[number]) =>
      2 * Number(!!change.family) + Number(!/ScaleSets\/[^/]+$/i.test(id));
    for (const stage of [0, 1, 2, 3]) {
      const due = moves.filter((one) => stageOf(one) === stage);
      for (const [{ balancer }, failure] of await moveAll(this.#azure, due, this.#signal))
        failures.set(balancer, failure);
    }
    return failures;
  }

  /** Before the balancer is deleted. @param more Scale sets that Azure has named as still using it. */
  async detach(balancer: LoadBalancer, more: readonly string[]): Promise<void> {
    for (const { pool } of this.#poolsOf(balancer)) {
      const members = pool.properties.backendIPConfigurations.map(({ id }) => ownerOf(id));
      const sets = members.length > 0 ? await scaleSetsOf(this.#azure, this.#signal) : [];
      const models = [...more, ...sets.filter((set) => isIn(set, pool.id)).map(({ id }) => id)];
      for (const ids of [models, members]) {
        const moves = [...new Set(ids)].map((id) => ({ id, change: { poolId: pool.id } }));
        const [failure] = (await moveAll(this.#azure, moves, this.#signal)).values();
        if (failure) throw failure;
      }
    }
  }

  #poolsOf({ id, etag, properties }: LoadBalancer) {
    return (["IPv4", "IPv6"] as const).flatMap((family) => {
      const pool = properties.backendAddressPools.find(({ name }) =>
        same(name, poolNameOf(this.#cluster, family)),
      );
      return pool ? [{ family, pool: { ...pool, etag, id: `${id}/backendAddressPools/${pool.name}` } }] : [];
    });
  }

  #sets(): Promise<ScaleSet[]> {
    return (this.#scaleSets ??= scaleSetsOf(this.#azure, this.#signal));
  }

  async #listsAddresses(balancer: LoadBalancer, pool: z.infer<typeof StoredPool>): Promise<boolean> {
    const { config } = this.#azure;
    if (pool.properties.loadBalancerBackendAddresses.some(({ properties }) => properties.ipAddress))
      return true;
    if (pool.properties.backendIPConfigurations.length > 0) return false;
    const isPossible = same(balancer.sku?.name, "Standard") && !isStack(config) && config.vnetName;
    if (!isPossible || config.loadBalancerBackendPoolConfigurationType === "nodeIPConfiguration")
      return false;
    return !(await this.#sets()).some((set) => isIn(set, pool.id));
  }

  async #list(pool: z.infer<typeof StoredPool>, nodes: readonly Backend[], family: Family): Promise<void> {
    const { arm, config } = this.#azure;
    const network = networkId(config, config.vnetResourceGroup, `virtualNetworks/${config.vnetName}`);
    const held = new Held(arm, { schema: StoredPool, blank: pool }, pool);
    const [failure] = (
      await held.amend([[family, (one) => withAddresses(one, nodes, family, network)]], this.#signal)
    ).values();
    if (failure) throw failure;
  }

  /** A member that is no node stays: a scale set's model adds a machine before its node appears. */
  async #moves(
    pool: z.infer<typeof StoredPool>,
    nodes: readonly Backend[],
    all: readonly Backend[],
    family: Family,
  ) {
    const members = new Set(pool.properties.backendIPConfigurations.map(({ id }) => ownerOf(id)));
    const wanted = new Set(
      nodes.filter(({ addresses }) => addresses.some((one) => familyOf(one) === family)),
    );
    const moves: { id: string; change: Move }[] = [];
    const plan = (id: string, isMember: boolean, isWanted: boolean) => {
      if (isMember !== isWanted)
        moves.push({ id: id.toLowerCase(), change: { poolId: pool.id, ...(isWanted && { family }) } });
    };
    for (const set of all.some(({ machine }) => machine.scaleSet) ? await this.#sets() : []) {
      const its = all.filter(({ machine }) => same(machine.scaleSet, set.id));
      if (its.length > 0)
        plan(
          set.id,
          isIn(set, pool.id),
          its.some((node) => wanted.has(node)),
        );
    }
    for (const node of all) {
      const alone = node.machine.scaleSet
        ? undefined
        : await this.#inventory.machine(node.machine, this.#signal);
      const id = node.machine.scaleSet ? node.machine.id : alone && nicIdOf(alone);
      if (id) plan(id, members.has(id.toLowerCase()), wanted.has(node));
    }
    return moves;
  }
}
