import type { Kube } from "@skerry/kube";
import { inParallel } from "../bench/population.ts";
import { configMap, namespace, policy } from "../support/manifests.ts";

const NAMESPACE = "ballast";
const COUNT = 500;

/** Makes ConfigMaps and Placements so many that a new watcher catches up with them. It still lists the other kinds. */
export async function addBallast(hub: Kube, signal: AbortSignal): Promise<void> {
  for (const manifest of [namespace(NAMESPACE), policy(NAMESPACE)]) await hub.create(manifest, signal);
  await inParallel(COUNT, (index) => hub.create(configMap(NAMESPACE, `item-${index}`), signal));
}
