/** The step of a pass that keeps the security group. A Service has its addresses only once that lets traffic in. */
import { asError } from "../arm/error.ts";
import { type Edit, Held } from "../arm/held.ts";
import { networkId, startsWith } from "../arm/id.ts";
import { wrongValue } from "../config/config.ts";
import { withConfiguredTags } from "../tags.ts";
import { frontendFor, rulesOn } from "./frontends.ts";
import { spelt } from "./grants.ts";
import type { Ground } from "./ground.ts";
import { guardingOf } from "./guarding.ts";
import { fail, forEach, type Job, liveOf } from "./job.ts";
import { guarded } from "./security.ts";
import { type Rule, SecurityGroup } from "./shapes.ts";

export async function guard(ground: Ground, jobs: readonly Job[]): Promise<void> {
  const { azure, layout, nodes } = ground;
  const rulesAt = await rulesByAddress(ground, jobs);
  const clusters = new Set([...rulesAt.keys(), ...nodes.flatMap(({ addresses }) => addresses).map(spelt)]);
  const edits = new Map<Job, Edit<SecurityGroup>>();
  const reached = new Map<Job, string[]>();

  await forEach(jobs, async (job) => {
    const { service, prefix, balancer, former } = job;
    const addresses = await addressesOf(ground, job);
    // Its rules are kept all the same, so that none stays open to an address that it must not name.
    const taken =
      job.wish?.moreAddresses.filter((one) => clusters.has(spelt(one)) && !addresses.includes(one)) ?? [];
    const wish = job.wish && {
      ...job.wish,
      moreAddresses: job.wish.moreAddresses.filter((one) => !taken.includes(one)),
    };
    if (taken.length > 0)
      job.warnings.push(
        `the annotation azure-additional-public-ips has no effect for ${taken.join(", ")}, which a node or another Service has`,
      );
    const othersAt = (address: string) =>
      (rulesAt.get(spelt(address)) ?? []).filter(({ name }) => !startsWith(name, prefix));
    // What its status shows may be another's by now.
    const known = [
      ...former.frontends.map(({ address }) => address),
      ...addresses,
      ...service.addresses.filter((one) => rulesAt.has(spelt(one))),
    ];
    const guarding = guardingOf(service, wish, {
      addresses,
      nodeAddresses: (balancer ? layout.nodesOf(balancer) : nodes).flatMap((node) => node.addresses),
      formerRules: former.rules,
      frontends: new Map(known.map((address) => [address, othersAt(address)])),
    });
    edits.set(job, (group) => {
      const next = guarded(group, guarding);
      return group.etag && wish ? withConfiguredTags(next, azure.config) : next;
    });
    if (wish) reached.set(job, [...new Set([...addresses, ...wish.moreAddresses])]);
  });

  const name = azure.config.securityGroupName;
  if (name && edits.size > 0) fail(await amendGroup(ground, name, edits));
  for (const [job, addresses] of reached) {
    if (!job.failure) job.addresses = addresses;
    if (!name)
      job.warnings.push("the cloud's configuration names no securityGroupName, so no security rule is made");
  }
}

/** The rules on each of the cluster's frontends, without those that are about to go. */
async function rulesByAddress({ estate, layout, addresses }: Ground, jobs: readonly Job[]) {
  const leaving = liveOf(jobs).flatMap(({ wish, prefix }) => (wish ? [] : prefix));
  const rulesAt = new Map<string, Rule[]>();
  for (const balancer of estate.all.filter((one) => layout.isOurs(one)))
    for (const frontend of balancer.properties.frontendIPConfigurations) {
      // A Service whose own address cannot be read fails on that by itself.
      const address = await addresses.addressOf(frontend).catch(() => undefined);
      const rules = rulesOn(balancer, frontend).filter(
        ({ name }) => !leaving.some((prefix) => startsWith(name, prefix)),
      );
      if (address) rulesAt.set(spelt(address), [...(rulesAt.get(spelt(address)) ?? []), ...rules]);
    }
  return rulesAt;
}

async function addressesOf({ estate, addresses }: Ground, job: Job): Promise<string[]> {
  const balancer = estate.named(job.balancer);
  const found: string[] = [];
  for (const front of job.fronts) {
    const frontend = balancer && frontendFor(balancer, front, job.prefix);
    const address = frontend && (await addresses.addressOf(frontend));
    if (!address) throw new Error(`Azure has not given the Service an ${front.family} address yet`);
    found.push(address);
  }
  return found;
}

/** A group that is missing has no rule to remove, and is never made. */
function amendGroup(
  { azure: { arm, config }, signal }: Ground,
  name: string,
  edits: ReadonlyMap<Job, Edit<SecurityGroup>>,
) {
  const id = networkId(config, config.securityGroupResourceGroup, `networkSecurityGroups/${name}`);
  const save = (next: SecurityGroup, scope: AbortSignal) => {
    if (!held.stored) throw wrongValue("securityGroupName", `there is no security group ${name}`);
    return arm.put(SecurityGroup, id, next, scope);
  };
  const held: Held<SecurityGroup> = new Held(arm, {
    schema: SecurityGroup,
    blank: SecurityGroup.parse({ id, name }),
    save,
  });
  return held.read(signal).then(
    () => held.amend(edits, signal),
    (error: unknown) => [...edits.keys()].map((job) => [job, asError(error)] as const),
  );
}
