import * as z from "zod";
import { type FindOptions, findProgram } from "../programs/find.ts";

export const ClusterPrograms = z.object({
  etcd: z.string(),
  apiServer: z.string(),
  controllerManager: z.string(),
  scheduler: z.string(),
});
export type ClusterPrograms = z.infer<typeof ClusterPrograms>;

export async function findClusterPrograms(options: FindOptions): Promise<ClusterPrograms> {
  return {
    etcd: await findProgram("etcd", options),
    apiServer: await findProgram("kube-apiserver", options),
    controllerManager: await findProgram("kube-controller-manager", options),
    scheduler: await findProgram("kube-scheduler", options),
  };
}
