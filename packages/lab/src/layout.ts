import { join, resolve } from "node:path";

/** Where everything lies in a lab's folder. */
export function layoutOf(folder: string) {
  const dir = resolve(folder);
  return {
    dir,
    kubeconfig: join(dir, "kubeconfig"),
    servicesKubeconfig: join(dir, "skerry.kubeconfig"),
    networkKubeconfig: join(dir, "network.kubeconfig"),
    description: join(dir, "lab.json"),
    state: join(dir, "state.json"),
    marker: join(dir, "up.json"),
    /** Exists from the wipe of a cluster until every member has joined again. */
    wiped: join(dir, "wiped"),
    locks: join(dir, ".skerry-locks"),
    records: join(dir, "run"),
    logs: join(dir, "logs"),
    configs: join(dir, "config"),
    storage: join(dir, "data"),
    labLock: join(dir, ".skerry-locks", "lab"),
    partLocks: join(dir, ".skerry-locks", "parts"),
    record: (daemon: string) => join(dir, "run", `${daemon}.json`),
    log: (daemon: string) => join(dir, "logs", `${daemon}.log`),
    auditLog: (cluster: string) => join(dir, "logs", `${cluster}.audit.log`),
    config: (part: string, file: string) => join(dir, "config", part, file),
    /** All that `--wipe` removes. */
    data: (part: string) => join(dir, "data", part),
  } as const;
}

export type Layout = ReturnType<typeof layoutOf>;
