/** Counts the hub's writes for a Deployment, from its creation until all its pods are available. */
import { cpus } from "node:os";
import { Kube, loadKubeconfig, pause, poll, refOf, valueAt } from "@skerry/kube";
import { PAUSE_IMAGE } from "@skerry/lab";
import * as z from "zod";
import { recordWrites } from "../support/audit.ts";
import { deployment, EVENLY, namespace, policy } from "../support/manifests.ts";
import { Count, inLab, readFlags } from "./harness.ts";
import { medianOf } from "./quantile.ts";

const { deployments, replicas, nodes } = readFlags({
  deployments: Count.default(10),
  replicas: Count.default(6),
  nodes: z.enum(["simulated", "real"]).default("simulated"),
});
const LIMIT_MS = 120_000;
/** For a write that follows the one that says Available. */
const AFTERMATH_MS = 3000;

await inLab({ clusters: 3, bare: false, realNodes: nodes === "real" }, async (lab, signal) => {
  const hub = new Kube(loadKubeconfig({ kubeconfig: lab.kubeconfig, context: "hub" }));
  const counts: number[] = [];
  try {
    for (const manifest of [namespace("bench"), policy("bench", EVENLY)]) await hub.create(manifest, signal);
    for (let index = 0; index < deployments; index++) {
      const web = deployment("bench", `web-${index}`, replicas, PAUSE_IMAGE);
      const writes = recordWrites(lab.auditLogs["hub"] ?? "");
      await hub.create(web, signal);
      const isAvailable = async () =>
        valueAt(await hub.get(refOf(web), signal), "status", "availableReplicas") === replicas || undefined;
      if (!(await poll(isAvailable, LIMIT_MS, signal)))
        throw new Error(`${web.metadata.name} is not available`);
      await pause(AFTERMATH_MS, signal);
      counts.push(
        writes().filter((write) => write.namespace === "bench" && !write.user.startsWith("system:")).length,
      );
    }
  } finally {
    await hub.close();
  }
  console.log(
    `${deployments} Deployments of ${replicas} replicas, ${nodes} nodes, on ${cpus().length} × ${cpus()[0]?.model}`,
  );
  console.table({ "Hub writes for each": { Median: medianOf(counts), Most: Math.max(...counts) } });
});
