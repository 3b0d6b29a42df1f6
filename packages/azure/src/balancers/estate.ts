/** The balancers of one pass. */
import { ArmError } from "../arm/error.ts";
import { type Edit, Held } from "../arm/held.ts";
import { networkId, same } from "../arm/id.ts";
import { placeOf } from "../config/config.ts";
import type { Azure } from "../connect.ts";
import { inParallel } from "../parallel.ts";
import { withConfiguredTags } from "../tags.ts";
import { fail, type Job } from "./job.ts";
import type { Layout } from "./layout.ts";
import type { Pools } from "./pools.ts";
import { LoadBalancer } from "./shapes.ts";
import type { Sku } from "./wish.ts";

const SCALE_SET =
  /\/subscriptions\/[\w-]+\/resourceGroups\/[\w().-]+\/providers\/Microsoft\.Compute\/virtualMachineScaleSets\/[\w.-]*\w/gi;

export const balancersPath = ({ config }: Azure): string =>
  networkId(config, config.loadBalancerResourceGroup, "loadBalancers");

const hasFrontend = (balancer: LoadBalancer | undefined) =>
  Boolean(balancer?.properties.frontendIPConfigurations.length);

export interface Change {
  readonly balancer: string;
  readonly job: Job;
  readonly edit: Edit<LoadBalancer>;
}

export class Estate {
  readonly #azure: Azure;
  readonly #sku: Sku;
  readonly #layout: Layout;
  readonly #pools: Pools;
  readonly #held = new Map<string, Held<LoadBalancer>>();

  constructor(azure: Azure, sku: Sku, layout: Layout, pools: Pools, listed: readonly LoadBalancer[]) {
    [this.#azure, this.#sku, this.#layout, this.#pools] = [azure, sku, layout, pools];
    for (const balancer of listed) this.#hold(balancer.name).stored = balancer;
  }

  get all(): LoadBalancer[] {
    return [...this.#held.values()].flatMap(({ stored }) => stored ?? []);
  }

  named(name: string | undefined): LoadBalancer | undefined {
    return this.all.find((balancer) => same(balancer.name, name));
  }

  /** Somebody else fills its pools, and so it is never deleted. */
  isPreconfigured(name: string): boolean {
    const types = this.#azure.config.preConfiguredBackendPoolLoadBalancerTypes;
    return types === "all" || types === (this.#layout.isInternal(name) ? "internal" : "external");
  }

  /** One write for each balancer. Gives the undos that are still owed. */
  async change(changes: readonly Change[], signal: AbortSignal): Promise<LoadBalancer[]> {
    const due = new Set(changes.map(({ balancer }) => this.#hold(balancer)));
    await inParallel(due, async (held) => {
      const its = changes.filter(({ balancer }) => this.#hold(balancer) === held);
      fail(
        await held.amend(
          its.map(({ job, edit }) => [job, edit] as const),
          signal,
        ),
      );
    });
    return [...due].flatMap(({ owed }) => owed ?? []);
  }

  /** Writes a failed one again as it is, which mends it if the cause has passed. */
  async retry(name: string, signal: AbortSignal): Promise<void> {
    await this.#hold(name).amend([[name, (balancer) => balancer]], signal);
  }

  #hold(name: string): Held<LoadBalancer> {
    const known = this.#held.get(name.toLowerCase());
    if (known) return known;
    const { arm, config } = this.#azure;
    const id = `${balancersPath(this.#azure)}/${name}`;
    const blank = withConfiguredTags(
      LoadBalancer.parse({ id, name, ...placeOf(config), sku: { name: this.#sku } }),
      config,
    );
    const save = (next: LoadBalancer, signal: AbortSignal) =>
      hasFrontend(next) || !hasFrontend(held.stored) || this.isPreconfigured(name)
        ? arm.put(LoadBalancer, id, next, signal)
        : this.#delete(next, signal);
    const held: Held<LoadBalancer> = new Held(arm, { schema: LoadBalancer, blank, save });
    this.#held.set(name.toLowerCase(), held);
    return held;
  }

  /** Detaching changes the ETag. The deletion then fails on it, and is decided again on a fresh copy. */
  async #delete(balancer: LoadBalancer, signal: AbortSignal): Promise<undefined> {
    const remove = () => this.#azure.arm.delete(balancer.id, balancer.etag, signal);
    await this.#pools.detach(balancer, []);
    await remove().catch(async (error: unknown) => {
      const isInUse = error instanceof ArmError && error.code === "LoadBalancerInUseByVirtualMachineScaleSet";
      const sets = isInUse ? error.detail.match(SCALE_SET) : null;
      if (!sets) throw error;
      await this.#pools.detach(balancer, sets);
      await remove();
    });
    return undefined;
  }
}
