import { Kube, loadKubeconfig } from "@skerry/kube";
import { type Task, sideBySide } from "../side-by-side.ts";
import { loadBalancerTender } from "./load-balancers.ts";
import { serveMetrics } from "./metrics/serve.ts";
import { keepAlive, nodesOf } from "./nodes.ts";
import { podTender } from "./pods.ts";
import { tend } from "./tend.ts";
import { claimTender, volumeTender } from "./volumes.ts";

/** Stands in for a cluster's kubelets, storage, load balancers and metrics server until the signal aborts. */
export async function simulateNodes(kubeconfig: string, cluster: string, signal: AbortSignal): Promise<void> {
  const access = loadKubeconfig({ kubeconfig, context: cluster });
  const kube = new Kube(access);
  const nodes = nodesOf(cluster);
  try {
    const pods = await podTender(kube, nodes, signal);
    const tenders = [pods, claimTender(kube), volumeTender(kube), loadBalancerTender(kube)];
    const heartbeats = nodes.map(
      (node): Task =>
        (s) =>
          keepAlive(kube, node, s),
    );
    await sideBySide(
      [
        (s) => serveMetrics(kube, access.endpoint.ca, s),
        ...heartbeats,
        ...tenders.map(
          (tender): Task =>
            (s) =>
              tend(kube, tender, s),
        ),
      ],
      signal,
    );
  } finally {
    await kube.close();
  }
}
