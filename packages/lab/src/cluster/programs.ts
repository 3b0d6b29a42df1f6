import * as z from "zod";
import { run } from "../processes/run.ts";
import { type FindOptions, findProgram } from "../programs/find.ts";
import { versionIn } from "../programs/version.ts";

export const ClusterPrograms = z.object({
  etcd: z.string(),
  apiServer: z.string(),
  /** The 34 of 1.34. An API server refuses to start with a feature gate that it does not know. */
  apiServerMinor: z.int(),
  controllerManager: z.string(),
  scheduler: z.string(),
});
export type ClusterPrograms = z.infer<typeof ClusterPrograms>;

export async function findClusterPrograms(
  options: FindOptions & { signal: AbortSignal },
): Promise<ClusterPrograms> {
  const apiServer = await findProgram("kube-apiserver", options);
  const version = versionIn(await run([apiServer, "--version"], {}, options.signal));
  return {
    etcd: await findProgram("etcd", options),
    apiServer,
    apiServerMinor: version?.[1] ?? 0,
    controllerManager: await findProgram("kube-controller-manager", options),
    scheduler: await findProgram("kube-scheduler", options),
  };
}
