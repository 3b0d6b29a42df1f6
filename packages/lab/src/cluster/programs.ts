import { resolve } from "node:path";
import { messageOf, UserError } from "@skerry/kube";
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
  return {
    etcd: await findProgram("etcd", options),
    apiServer,
    apiServerMinor: await minorOf(apiServer, options.signal),
    controllerManager: await findProgram("kube-controller-manager", options),
    scheduler: await findProgram("kube-scheduler", options),
  };
}

/** Those in the folder that `SKERRY_MEMBER_PROGRAMS` names, for members of another version than the hub's. */
export async function findMemberPrograms(
  { etcd }: ClusterPrograms,
  { env = process.env, signal }: FindOptions & { signal: AbortSignal },
): Promise<ClusterPrograms | undefined> {
  const folder = env["SKERRY_MEMBER_PROGRAMS"];
  if (!folder) return undefined;
  const named = async (name: string) => {
    const path = resolve(folder, name);
    const minor = await minorOf(path, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      throw new UserError(
        `${path} does not run: ${messageOf(error)}`,
        "Set SKERRY_MEMBER_PROGRAMS to a folder with kube-apiserver, kube-controller-manager and kube-scheduler.",
      );
    });
    return { path, minor };
  };
  const { path: apiServer, minor: apiServerMinor } = await named("kube-apiserver");
  const { path: controllerManager } = await named("kube-controller-manager");
  const { path: scheduler } = await named("kube-scheduler");
  return { etcd, apiServer, apiServerMinor, controllerManager, scheduler };
}

const minorOf = async (program: string, signal: AbortSignal) =>
  versionIn(await run([program, "--version"], {}, signal))?.[1] ?? 0;
