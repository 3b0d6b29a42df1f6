import { EVENLY, namespace, policy } from "../../support/manifests.ts";
import { inParallel } from "../population.ts";
import { peakMibOf } from "../usage.ts";
import { type Estate, FEW, FEW_COUNT, type Figures, MANY, pairOf } from "./estate.ts";

/** Creates a tenth of the Deployments, and then the rest. */
export async function burst(estate: Estate, deployments: number, signal: AbortSignal): Promise<Figures> {
  const { hub, arrivals } = estate;
  const secondsFor = async (space: string, from: number, to: number) => {
    const began = performance.now();
    await inParallel(to - from, async (index) => {
      for (const manifest of pairOf(space, `app-${from + index}`)) await hub.apply(manifest, signal);
    });
    for (let index = from; index < to; index++) await arrivals.of(space, `app-${index}`, "app:1", signal);
    const seconds = (performance.now() - began) / 1000;
    await estate.untilResting(signal);
    return seconds;
  };

  for (const space of [FEW, MANY])
    for (const manifest of [namespace(space), policy(space, EVENLY)]) await hub.create(manifest, signal);
  await secondsFor(FEW, 0, FEW_COUNT);
  const tenth = Math.ceil(deployments / 10);
  const first = await secondsFor(MANY, 0, tenth);
  const all = first + (await secondsFor(MANY, tenth, deployments));
  return {
    "Deployments a second, the first tenth": tenth / first,
    "Deployments a second, all": deployments / all,
    "Peak memory, services (MiB)": peakMibOf(estate.pids("services")),
    "Peak memory, NATS (MiB)": peakMibOf(estate.pids("nats")),
  };
}
