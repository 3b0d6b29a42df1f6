import type { ProcessTable } from "../processes/table.ts";
import { configureApiServer } from "./api-server.ts";
import type { Cluster } from "./cluster.ts";
import { configureControllerManager, configureScheduler } from "./controllers.ts";
import { configureEtcd } from "./etcd.ts";

export async function startApi(table: ProcessTable, cluster: Cluster, signal: AbortSignal): Promise<void> {
  await table.start(configureEtcd(cluster), signal);
  await table.start(configureApiServer(cluster), signal);
}

export async function startControllers(
  table: ProcessTable,
  cluster: Cluster,
  signal: AbortSignal,
): Promise<void> {
  if (cluster.controllers === "workloads") await table.start(configureScheduler(cluster), signal);
  if (cluster.controllers !== "none") await table.start(configureControllerManager(cluster), signal);
}
