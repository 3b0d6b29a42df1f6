import { messageOf } from "@skerry/kube";
import { run } from "../processes/run.ts";
import { catalog, ETCD_ENV, type ProgramName } from "./catalog.ts";

/** Why the lab cannot use the program at that path, or undefined if it can. */
export async function objectionTo(
  name: ProgramName,
  path: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<string | undefined> {
  // Some wrappers of kubectl ask the user's current cluster which version to run.
  const isolated = { ...env, ...ETCD_ENV, KUBECONFIG: "/dev/null" };
  try {
    const output = await run([path, ...catalog[name].versionArgs], { env: isolated }, signal);
    return objectionToVersion(output, catalog[name].oldest);
  } catch (error) {
    signal.throwIfAborted();
    return `it does not run (${messageOf(error)})`;
  }
}

export function objectionToVersion(output: string, oldest: readonly [number, number]): string | undefined {
  const found = /(\d+)\.(\d+)\.\d+/.exec(output);
  if (!found) return "it does not print its version";
  const lead = Number(found[1]) - oldest[0] || Number(found[2]) - oldest[1];
  return lead < 0 ? `${found[0]} is older than ${oldest.join(".")}` : undefined;
}
