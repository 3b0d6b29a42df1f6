/** The public IPs of one pass. */
import { UserError } from "@skerry/kube";
import { asError, hasStatus } from "../arm/error.ts";
import { type Edit, Held } from "../arm/held.ts";
import { groupIn, nameIn, networkId, same, startsWith } from "../arm/id.ts";
import { placeOf } from "../config/config.ts";
import type { Azure } from "../connect.ts";
import { inParallel } from "../parallel.ts";
import { addressGroupOf } from "./annotations.ts";
import { fail, forEach, type Job, liveOf } from "./job.ts";
import {
  addressFor,
  claimed,
  hasOtherIpTags,
  ipTagsOf,
  isManaged,
  labelTaken,
  MAX_STEM,
  unclaimed,
  usersOf,
} from "./public-ip.ts";
import { type Frontend, PublicIp } from "./shapes.ts";
import { groupAt, placeIn } from "./whereabouts.ts";
import type { FrontWish, Sku, Wish } from "./wish.ts";

export interface Surroundings {
  readonly azure: Azure;
  readonly cluster: string;
  readonly sku: Sku;
  readonly signal: AbortSignal;
  zones(): Promise<string[] | undefined>;
}

const idsOf = ({ fronts }: Job) =>
  fronts.flatMap((front) => ("ipId" in front ? front.ipId.toLowerCase() : []));

export class Addresses {
  readonly #around: Surroundings;
  readonly #lists = new Map<string, Promise<PublicIp[]>>();
  /** The groups whose lists have arrived. */
  readonly #listed = new Set<string>();
  readonly #held = new Map<string, Held<PublicIp>>();

  constructor(around: Surroundings) {
    this.#around = around;
  }

  /** The Service's address of one family, which need not exist yet. */
  async find(job: Job, wish: Wish, front: FrontWish): Promise<FrontWish & { ipId: string }> {
    const { azure, cluster } = this.#around;
    const group = addressGroupOf(job.service.metadata.annotations) ?? azure.config.resourceGroup;
    const found = addressFor(front, job.prefix, cluster, await this.#in(group), group);
    if (typeof found === "string") {
      const id = networkId(azure.config, group, `publicIPAddresses/${found}`);
      this.#hold(await this.#blank(id, found, wish, front));
      return { ...front, ipId: id };
    }
    if (isManaged(found, cluster) && hasOtherIpTags(found, wish)) {
      if (front.address || front.ipName || usersOf(found).some((user) => user !== job.key))
        throw new UserError(
          `other IP tags need a new address, and ${found.name} is named or shared`,
          "Restore the annotation azure-pip-ip-tags, or let the Service have an address of its own.",
        );
      job.isRenewing = true;
    }
    return { ...front, ipId: found.id };
  }

  /** The ID of what the address is attached to. */
  holderOf(id: string): string | undefined {
    const { ipConfiguration, natGateway } = this.#held.get(id.toLowerCase())?.stored?.properties ?? {};
    return (ipConfiguration ?? natGateway)?.id;
  }

  /** Public or private. Undefined for one that has none yet. */
  async addressOf({
    properties: { publicIPAddress: link, privateIPAddress },
  }: Frontend): Promise<string | undefined> {
    if (!link) return privateIPAddress;
    await this.#in(groupIn(link.id));
    const held = this.#held.get(link.id.toLowerCase());
    // A dynamic one gets it only when it is attached.
    return (
      held?.stored &&
      (held.stored.properties.ipAddress ?? (await held.read(this.#around.signal))?.properties.ipAddress)
    );
  }

  /** Makes, tags and labels them. */
  async claim(jobs: readonly Job[]): Promise<void> {
    const { azure, cluster, signal } = this.#around;
    await inParallel(this.#held, async ([id, held]) => {
      const users = jobs.flatMap((job) =>
        job.wish && idsOf(job).includes(id) ? [{ job, wish: job.wish }] : [],
      );
      // A user's address has no tag that could say so.
      const first = users.find(({ wish }) => wish.dnsLabel !== undefined);
      const edits = users.map(({ job, wish }): [Job, Edit<PublicIp>] => [
        job,
        (ip) => {
          const isOutvoted = first && wish.dnsLabel !== undefined && wish.dnsLabel !== first.wish.dnsLabel;
          if (isOutvoted && !isManaged(ip, cluster)) throw labelTaken(ip, first.job.key);
          return claimed(ip, { key: job.key, wish, cluster, config: azure.config });
        },
      ]);
      fail(await held.amend(edits, signal));
    });
  }

  /** Takes each Service's name off the addresses that it no longer has, and deletes those that nobody has. */
  async release(jobs: readonly Job[]): Promise<void> {
    const { cluster, signal } = this.#around;
    await forEach(jobs, (job) => this.#search(job));

    await inParallel(this.#held, async ([id, held]) => {
      const users = this.#usersHere(held.stored, jobs);
      const leaving = liveOf(jobs).filter((job) => users.includes(job.key) && !idsOf(job).includes(id));
      if (leaving.length === 0) return;
      const edit = (job: Job) => (ip: PublicIp) => {
        const next = unclaimed(ip, job.key, cluster);
        const holder = this.holderOf(id);
        if (next === ip || usersOf(next).length > 0 || !holder) return next;
        job.warnings.push(`the address ${ip.name} stays, since ${holder} uses it`);
        return ip;
      };
      const failures = await held.read(signal).then(
        () =>
          held.amend(
            leaving.map((job) => [job, edit(job)] as const),
            signal,
          ),
        (error: unknown) => leaving.map((job) => [job, asError(error)] as const),
      );
      fail(failures);
    });
  }

  /** A group is forgotten only once its list has shown nothing of the Service's. */
  noteGroups(jobs: readonly Job[]): void {
    const isUnread = (group: string) => !this.#listed.has(group.toLowerCase());
    const elsewhere = [...this.#held]
      .filter(([id]) => !same(groupIn(id), this.#around.azure.config.resourceGroup))
      .map(([id, { stored }]) => ({ id, stored, users: this.#usersHere(stored, jobs) }));
    for (const job of jobs) {
      // A write that got no answer may have made it.
      const its = elsewhere.filter(({ id, stored, users }) =>
        stored ? users.includes(job.key) : idsOf(job).includes(id),
      );
      const shared = its.filter(({ id }) => !this.#isNamedFor(job, id));
      const { addressGroups, sharedAddresses } = job.whereabouts;
      job.whereabouts = {
        addressGroups: [...new Set([...its.map(({ id }) => groupIn(id)), ...addressGroups.filter(isUnread)])],
        sharedAddresses: [
          ...shared.map(({ id }) => placeIn(id)),
          ...sharedAddresses.filter((place) => isUnread(groupAt(place))),
        ],
      };
    }
  }

  /** Reads each group in which the Service may have an address. */
  async #search(job: Job): Promise<void> {
    const { resourceGroup } = this.#around.azure.config;
    await this.#in(resourceGroup);
    await this.#in(addressGroupOf(job.service.metadata.annotations) ?? resourceGroup);
    for (const group of job.whereabouts.addressGroups)
      await this.#in(group).catch((error: unknown) => {
        // A deleted group takes the roles on it along, and may then be forbidden for good.
        if (!hasStatus(error, 403)) throw error;
        job.warnings.push(`an address of it may be left in the group ${group}, which may not be read`);
      });
  }

  /**
   * The Services of this cluster that its tags name. A cluster's name is unique only within its own group, so
   * elsewhere the address must also be named for one of the cluster's Services, or be one that such a Service has
   * or has yet to give up.
   */
  #usersHere(ip: PublicIp | undefined, jobs: readonly Job[]): string[] {
    const { azure, cluster } = this.#around;
    if (!ip || !isManaged(ip, cluster)) return [];
    const isKnownTo = (job: Job) =>
      this.#isNamedFor(job, ip.id) ||
      // Its owner can edit this list, so it counts only for an address whose tags name that very Service.
      (job.whereabouts.sharedAddresses.includes(placeIn(ip.id)) && usersOf(ip).includes(job.key)) ||
      [...job.former.frontends.map(({ address }) => address), ...job.service.addresses].some((one) =>
        same(one, ip.properties.ipAddress),
      );
    return same(groupIn(ip.id), azure.config.resourceGroup) || jobs.some(isKnownTo) ? usersOf(ip) : [];
  }

  #isNamedFor({ prefix }: Job, id: string): boolean {
    return startsWith(nameIn(id), `${this.#around.cluster}-${prefix}`.slice(0, MAX_STEM));
  }

  #in(group: string): Promise<PublicIp[]> {
    const { azure, signal } = this.#around;
    const list =
      this.#lists.get(group.toLowerCase()) ??
      azure.arm
        .list(PublicIp, networkId(azure.config, group, "publicIPAddresses"), signal)
        .then((all = []) => {
          for (const ip of all) this.#hold(PublicIp.parse({ id: ip.id, name: ip.name }), ip);
          this.#listed.add(group.toLowerCase());
          return all;
        });
    this.#lists.set(group.toLowerCase(), list);
    return list;
  }

  #hold(blank: PublicIp, stored?: PublicIp): void {
    const { azure, cluster } = this.#around;
    const save = async (next: PublicIp, signal: AbortSignal): Promise<PublicIp | undefined> => {
      if (stored && !held.stored) throw new Error(`the address ${blank.name} has just been deleted`);
      const isSpent = held.stored && isManaged(held.stored, cluster) && usersOf(next).length === 0;
      if (!isSpent) return azure.arm.put(PublicIp, blank.id, next, signal);
      await azure.arm.delete(blank.id, next.etag, signal);
      return undefined;
    };
    const held: Held<PublicIp> = new Held(azure.arm, { schema: PublicIp, blank, save }, stored);
    this.#held.set(blank.id.toLowerCase(), held);
  }

  async #blank(id: string, name: string, wish: Wish, { family, ipPrefixId }: FrontWish): Promise<PublicIp> {
    const { azure, sku } = this.#around;
    return PublicIp.parse({
      id,
      name,
      ...placeOf(azure.config),
      sku: { name: sku },
      zones: await this.#around.zones(),
      properties: {
        publicIPAddressVersion: family,
        publicIPAllocationMethod: family === "IPv6" && sku === "Basic" ? "Dynamic" : "Static",
        publicIPPrefix: ipPrefixId && { id: ipPrefixId },
        ipTags: ipTagsOf(wish),
      },
    });
  }
}
