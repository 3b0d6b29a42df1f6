import { isBroken } from "../arm/held.ts";
import { same } from "../arm/id.ts";
import { frontendsOf } from "./frontends.ts";
import type { Ground } from "./ground.ts";
import type { Job } from "./job.ts";
import { withdraw } from "./serve.ts";
import type { LoadBalancer } from "./shapes.ts";

/**
 * A balancer that is found failed still has the edit at fault, and no copy from before it is left. Services that it has
 * never served have nothing to lose, so they are taken off. They then join a sound one, where halving tells them apart.
 * One that this pass has refused is taken off too, since its earlier edit may be the one at fault.
 */
export async function salvage(ground: Ground, jobs: readonly Job[]): Promise<void> {
  const { estate, layout, signal } = ground;
  for (const failed of estate.all.filter((one) => isBroken(one) && layout.isOurs(one))) {
    const suspects = jobs.filter(
      (job) =>
        job.service.isWanted &&
        frontendsOf(failed, job.prefix).length > 0 &&
        (job.service.isNew || isServedElsewhere(job, failed)),
    );
    if (suspects.length === 0) continue;
    await estate.retry(failed.name, signal);
    const now = estate.named(failed.name);
    if (!now || !isBroken(now)) continue;
    await estate.change(
      suspects.map((job) => ({ balancer: failed.name, job, edit: (one) => withdraw(one, job.prefix) })),
      signal,
    );
  }
}

/** Its status shows an address on another balancer, and none on this one. */
function isServedElsewhere({ service, former }: Job, { name }: LoadBalancer): boolean {
  const shown = former.frontends.filter(({ address }) => service.addresses.includes(address));
  return shown.length > 0 && !shown.some(({ balancer }) => same(balancer, name));
}
