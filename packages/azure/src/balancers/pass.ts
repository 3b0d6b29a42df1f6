/**
 * One pass over all Services. Each resource is read once and written once for all of them, so the number of requests
 * does not grow with that of the nodes. Any step may be the last before a crash: the next pass goes on from what Azure has.
 */
import { same } from "../arm/id.ts";
import { isStack } from "../config/config.ts";
import { withConfiguredTags } from "../tags.ts";
import type { Change } from "./estate.ts";
import { frontendsOf } from "./frontends.ts";
import type { Ground } from "./ground.ts";
import { guard } from "./guard.ts";
import { fail, forEach, type Job, liveOf } from "./job.ts";
import { plan } from "./plan.ts";
import { salvage } from "./salvage.ts";
import { serve, withdraw } from "./serve.ts";
import type { LoadBalancer } from "./shapes.ts";
import { hasPrefix } from "./wish.ts";

export async function pass(ground: Ground, jobs: readonly Job[]): Promise<void> {
  const { layout, estate, addresses, azure, signal } = ground;
  await plan(ground, jobs);
  await addresses.claim(liveOf(jobs));
  await salvage(ground, jobs);
  // An address can be on only one balancer, so a move among those of one kind must break before it makes.
  await leave(
    ground,
    jobs,
    ({ balancer }, name) => !!balancer && layout.isInternal(balancer) === layout.isInternal(name),
  );
  await join(ground, jobs);
  const unfilled = await fill(ground);
  await guard(ground, jobs);
  await leave(ground, jobs, () => true);
  await addresses.release(jobs);
  signal.throwIfAborted();
  addresses.noteGroups(jobs);

  for (const [id, failure] of unfilled) {
    const its = liveOf(jobs).filter(({ balancer }) => estate.named(balancer)?.id === id);
    fail(its.map((job) => [job, failure]));
    if (its.length === 0) azure.log.warn(failure.message);
  }
}

function leave(
  { estate, signal }: Ground,
  jobs: readonly Job[],
  isDue: (job: Job, balancer: string) => boolean,
) {
  const changes = liveOf(jobs).flatMap((job) =>
    estate.all
      .filter(
        (one) =>
          !same(one.name, job.balancer) && isDue(job, one.name) && frontendsOf(one, job.prefix).length > 0,
      )
      .map(({ name }) => ({ balancer: name, job, edit: (one: LoadBalancer) => withdraw(one, job.prefix) })),
  );
  return estate.change(changes, signal);
}

async function join(ground: Ground, jobs: readonly Job[]): Promise<void> {
  const { cluster, estate, undos, signal } = ground;
  const { config } = ground.azure;
  const changes: Change[] = [];
  await forEach(jobs, async (job) => {
    const { wish, fronts, balancer } = job;
    if (!wish || !balancer) return;
    const zones = wish.subnet && (await ground.zones());
    const setting = {
      cluster,
      zones,
      isStack: isStack(config),
      disableOutboundSnat: config.disableOutboundSNAT,
    };
    changes.push({
      balancer,
      job,
      edit: (one) => withConfiguredTags(serve(one, wish, fronts, setting), config),
    });
  });
  undos.keep(await estate.change(changes, signal));
}

/** A pool that carries any Service is never emptied: that Service could not move yet, or is another cluster's. */
function fill({ estate, layout, pools, nodes }: Ground): Promise<Map<string, Error>> {
  const mayEmpty = ({ properties }: LoadBalancer) =>
    nodes.length > 0 && !properties.loadBalancingRules.some(hasPrefix);
  const due = estate.all
    .filter((one) => layout.isOurs(one) && !estate.isPreconfigured(one.name))
    .map((balancer) => [balancer, layout.nodesOf(balancer.name)] as const)
    .filter(([balancer, wanted]) => wanted.length > 0 || mayEmpty(balancer));
  return pools.fill(new Map(due), nodes);
}
