/** The first step of a pass, which only reads: a Service that cannot be served as it asks is refused before it loses anything. */
import { UserError } from "@skerry/kube";
import { nameIn, networkId, same, startsWith } from "../arm/id.ts";
import { type Front, frontendFor, frontendsOf, isUsedByOthers } from "./frontends.ts";
import type { Ground } from "./ground.ts";
import { fail, forEach, type Job, liveOf } from "./job.ts";
import type { LoadBalancer } from "./shapes.ts";
import { type Wish, wishOf } from "./wish.ts";

/** Whether any but these Services use one of the addresses there. */
const isBoundTo = (balancer: LoadBalancer, { fronts, prefix }: Job, ...going: readonly string[]) =>
  fronts.some((front) => {
    const frontend = frontendFor(balancer, front, prefix);
    return frontend && isUsedByOthers(balancer, frontend, prefix, ...going);
  });

export async function plan(ground: Ground, jobs: readonly Job[]): Promise<void> {
  await forEach(jobs, (job) => planOne(ground, job));
  // An address moves to another balancer only if all its users move along. Each refusal may strand one more.
  for (let isSettled = false; !isSettled;) {
    isSettled = true;
    for (const job of liveOf(jobs)) {
      const others = ground.estate.all.filter((one) => !same(one.name, job.balancer) && isBoundTo(one, job));
      const going =
        others.length > 0 ? liveOf(jobs).filter(({ balancer }) => same(balancer, job.balancer)) : [];
      const stuck = others.find((one) => isBoundTo(one, job, ...going.map(({ prefix }) => prefix)));
      if (!stuck) continue;
      isSettled = false;
      const cause = `its address is shared on the balancer ${stuck.name}, and so cannot go to ${job.balancer}`;
      fail([
        [job, new UserError(cause, "Move all that share it together, or give this Service another address.")],
      ]);
    }
  }
}

async function planOne(ground: Ground, job: Job): Promise<void> {
  const { azure, cluster, sku, estate, layout, addresses } = ground;
  const present = estate.all.filter((balancer) => frontendsOf(balancer, job.prefix).length > 0);
  const strange = present.find((balancer) => !layout.isOurs(balancer));
  if (strange)
    throw new UserError(
      `the Service is on the balancer ${strange.name}, which has no pool of the cluster ${cluster}`,
      "Give the --cluster-name that the balancer was made with.",
    );
  const former = await Promise.all(
    present.flatMap((balancer) =>
      frontendsOf(balancer, job.prefix).map(async (one) => {
        const address = await addresses.addressOf(one);
        return address ? [{ balancer: balancer.name, address }] : [];
      }),
    ),
  );
  job.former = {
    frontends: former.flat(),
    rules: present
      .flatMap(({ properties }) => properties.loadBalancingRules)
      .filter(({ name }) => startsWith(name, job.prefix)),
  };
  if (!job.service.isWanted) return;

  const wish = wishOf(job.service, azure.config, sku);
  job.fronts = await frontsOf(ground, job, wish);
  const bound = estate.all.find((balancer) => layout.isOurs(balancer) && isBoundTo(balancer, job));
  if (job.isRenewing) {
    if (bound)
      throw new UserError(
        `other IP tags need a new address, and another rule of ${bound.name} uses this one`,
        "Restore the annotation azure-pip-ip-tags.",
      );
    job.fronts = [];
    return;
  }
  job.balancer = layout.choose(
    job.service,
    wish,
    present.map(({ name }) => name),
    bound?.name,
  );
  job.wish = wish;
}

async function frontsOf(
  { azure: { config }, estate, layout, addresses }: Ground,
  job: Job,
  wish: Wish,
): Promise<Front[]> {
  if (wish.subnet) {
    const subnetId = networkId(
      config,
      config.vnetResourceGroup,
      `virtualNetworks/${config.vnetName}/subnets/${wish.subnet.name}`,
    );
    return wish.fronts.map((front) => ({ ...front, subnetId }));
  }
  const fronts: Front[] = [];
  for (const wanted of wish.fronts) {
    const front = await addresses.find(job, wish, wanted);
    const holder = addresses.holderOf(front.ipId);
    if (holder && !estate.all.some((one) => layout.isOurs(one) && startsWith(holder, `${one.id}/`)))
      throw new UserError(
        `the address ${nameIn(front.ipId)} is in use by ${holder}`,
        "Detach it, or name another.",
      );
    fronts.push(front);
  }
  return fronts;
}
