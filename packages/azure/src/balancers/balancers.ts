import { UserError } from "@skerry/kube";
import type { BalancerOrder, Balancers, CloudNode, Outcome } from "@skerry/provider";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { nameIn, same } from "../arm/id.ts";
import { listOf } from "../arm/resource.ts";
import { isStack } from "../config/config.ts";
import type { Azure } from "../connect.ts";
import { setIdOf } from "../machines/compute.ts";
import { Inventory } from "../machines/inventory.ts";
import { machineOf } from "../machines/machine-id.ts";
import { Addresses } from "./addresses.ts";
import { balancersPath, Estate } from "./estate.ts";
import { type Job, jobOf } from "./job.ts";
import { type Backend, Layout, mannerOf } from "./layout.ts";
import { pass } from "./pass.ts";
import { Pools } from "./pools.ts";
import { LoadBalancer } from "./shapes.ts";
import { Undos } from "./undos.ts";
import { entriesOf, whereaboutsOf } from "./whereabouts.ts";
import type { Sku } from "./wish.ts";

const ZONES_MS = 1_800_000;

const Offer = z.object({
  resourceTypes: listOf(
    z.object({
      resourceType: z.string(),
      zoneMappings: listOf(z.object({ location: z.string(), zones: listOf(z.string()) })),
    }),
  ),
});

export class AzureBalancers implements Balancers {
  readonly resyncMs: number;
  readonly #azure: Azure;
  readonly #cluster: string;
  readonly #inventory: Inventory;
  readonly #undos: Undos;
  readonly #zones: LRUCache<string, string[], AbortSignal>;
  /** By the Services' UIDs, in case an outcome cannot be written to its Service. */
  readonly #sharedAddresses = new Map<string, readonly string[]>();

  constructor(azure: Azure, cluster: string) {
    const { arm, config } = azure;
    if (!/^[a-z0-9][\w.-]{0,62}$/i.test(cluster))
      throw new UserError(
        "the cluster's name cannot begin Azure's names",
        "Give --cluster-name at most 63 letters, digits and _ . -",
      );
    [this.#azure, this.#cluster, this.#inventory] = [azure, cluster, new Inventory(azure)];
    this.#undos = new Undos(azure);
    this.resyncMs = 1000 * Math.min(config.loadBalancerCacheTTLInSeconds, config.nsgCacheTTLInSeconds);
    this.#zones = new LRUCache({
      max: 1,
      ttl: ZONES_MS,
      async fetchMethod(location, _stale, { context }) {
        const offer = await arm.get(
          Offer,
          `/subscriptions/${config.subscriptionId}/providers/Microsoft.Compute`,
          context,
        );
        const machines = offer?.resourceTypes.find(({ resourceType }) =>
          same(resourceType, "virtualMachines"),
        );
        return (
          machines?.zoneMappings
            .find((one) => same(one.location.replaceAll(" ", ""), location))
            ?.zones.toSorted() ?? []
        );
      },
    });
  }

  async sync({ services, nodes }: BalancerOrder, signal: AbortSignal): Promise<Map<string, Outcome>> {
    const jobs = services.map((service) =>
      jobOf(service, whereaboutsOf(service, this.#sharedAddresses.get(service.metadata.uid))),
    );
    await this.#pass(jobs, nodes, signal);
    const renewed = jobs
      .filter(({ isRenewing, failure }) => isRenewing && !failure)
      .map(({ service, whereabouts }): Job => ({ ...jobOf(service, whereabouts), addresses: [] }));
    if (renewed.length > 0) await this.#pass(renewed, nodes, signal);
    return new Map(
      [...jobs, ...renewed].map(({ service, addresses, whereabouts, failure, isRenewing, warnings }) => [
        service.metadata.uid,
        {
          addresses,
          addressGroups: entriesOf(whereabouts, service.metadata.uid),
          failure:
            failure ??
            (isRenewing
              ? new Error("its address is in use, and so cannot be made anew with other IP tags")
              : undefined),
          warnings: [...new Set(warnings)],
        },
      ]),
    );
  }

  async #pass(jobs: readonly Job[], all: readonly CloudNode[], signal: AbortSignal): Promise<void> {
    const [azure, cluster, undos] = [this.#azure, this.#cluster, this.#undos];
    const { arm, config } = azure;
    const found = (await arm.list(LoadBalancer, balancersPath(azure), signal)) ?? [];
    const listed = await undos.retry(found, signal);
    const sku = config.loadBalancerSku ?? this.#skuOf(listed);
    const nodes = await this.#backends(all, mannerOf(config, sku) !== "single", signal);
    const layout = new Layout(config, cluster, sku, nodes, listed);
    const pools = new Pools(azure, cluster, this.#inventory, signal);
    const hasZones = sku === "Standard" && !isStack(config) && !config.extendedLocationName;
    let asked: Promise<string[] | undefined> | undefined;
    const zones = async () =>
      hasZones
        ? (asked ??= this.#zones
            .forceFetch(config.location, { context: signal })
            .then((list) => (list.length > 0 ? list : undefined)))
        : undefined;
    const estate = new Estate(azure, sku, layout, pools, listed);
    const around = { azure, cluster, sku, signal, zones };
    await pass({ ...around, addresses: new Addresses(around), estate, layout, pools, undos, nodes }, jobs);
    for (const { service, whereabouts, failure } of jobs) {
      const mayReturn = service.isWanted || failure !== undefined;
      const shared = whereabouts.sharedAddresses;
      if (mayReturn && shared.length > 0) this.#sharedAddresses.set(service.metadata.uid, shared);
      else this.#sharedAddresses.delete(service.metadata.uid);
    }
  }

  /** Upstream's default was basic and is standard, so the cluster's balancers say which it had. */
  #skuOf(listed: readonly LoadBalancer[]): Sku {
    const own = listed.find(({ properties }) =>
      properties.backendAddressPools.some(({ name }) => same(name, this.#cluster)),
    );
    return (own ? !same(own.sku?.name, "Standard") : isStack(this.#azure.config)) ? "Basic" : "Standard";
  }

  async #backends(nodes: readonly CloudNode[], needsSets: boolean, signal: AbortSignal): Promise<Backend[]> {
    const backends: Backend[] = [];
    for (const node of nodes) {
      const machine = machineOf(node);
      if (!machine) continue;
      const isAlone = needsSets && !machine.scaleSet;
      const alone = isAlone ? await this.#inventory.machine(machine, signal) : undefined;
      const set = machine.scaleSet ?? (alone && setIdOf(alone));
      if (!isAlone || alone) backends.push({ ...node, machine, set: set && nameIn(set).toLowerCase() });
    }
    return backends;
  }
}
