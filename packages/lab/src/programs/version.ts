import { messageOf } from "@skerry/kube";
import { run } from "../processes/run.ts";
import { catalog, ETCD_ENV, type ProgramName, type Version } from "./catalog.ts";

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
    if (output.trim() === catalog[name].unversioned) return undefined;
    return objectionToVersion(output, catalog[name].oldest);
  } catch (error) {
    signal.throwIfAborted();
    return `it does not run (${messageOf(error)})`;
  }
}

export function objectionToVersion(output: string, oldest: Version): string | undefined {
  const found = versionIn(output);
  if (!found) return "it does not print its version";
  const lead = found[0] - oldest[0] || found[1] - oldest[1];
  return lead < 0 ? `${found.join(".")} is older than ${oldest.join(".")}` : undefined;
}

export function versionIn(output: string): Version | undefined {
  const found = /(\d+)\.(\d+)\.\d+/.exec(output);
  return found ? [Number(found[1]), Number(found[2])] : undefined;
}
