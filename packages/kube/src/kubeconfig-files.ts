import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve, sep } from "node:path";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { parse } from "yaml";
import * as z from "zod";
import { messageOf, UserError } from "./user-error.ts";

const IN_CLUSTER_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token";

/**
 * The kubeconfigs that kubectl would read, most important first. KubeConfig's own search is not
 * used: it refuses names that two files share, and falls back on an unauthenticated localhost.
 */
export function readKubeconfigs(path: string | undefined): KubeConfig[] {
  if (path) return [readKubeconfig(resolve(path))];

  const listed = (process.env["KUBECONFIG"] ?? "").split(delimiter).filter(Boolean);
  const candidates = listed.length > 0 ? listed : [join(homedir(), ".kube", "config")];
  const files = candidates.filter((file) => existsSync(file));
  if (files.length > 0) return files.map((file) => readKubeconfig(resolve(file)));

  if (process.env["KUBERNETES_SERVICE_HOST"] && existsSync(IN_CLUSTER_TOKEN)) {
    const config = new KubeConfig();
    config.loadFromCluster();
    return [config];
  }
  throw new UserError(
    `there is no kubeconfig at ${candidates.join(" or ")}`,
    "Pass --kubeconfig, or set KUBECONFIG.",
  );
}

function readKubeconfig(file: string): KubeConfig {
  try {
    const config = new KubeConfig();
    config.loadFromFile(file);
    mendUsers(config, file);
    return config;
  } catch (error) {
    // A YAML error goes on to quote the file, credentials and all.
    const cause = messageOf(error instanceof Error ? error.message.split("\n")[0] : error);
    throw new UserError(
      `cannot read the kubeconfig ${file}: ${cause}`,
      "Check the path, and that `kubectl config view` accepts the file.",
    );
  }
}

const Users = z.object({
  users: z
    .array(z.object({ name: z.string(), user: z.object({ tokenFile: z.string().optional() }).nullish() }))
    .nullish(),
});

/** KubeConfig ignores `tokenFile`, and does not resolve a plug-in's path against the file. */
function mendUsers(config: KubeConfig, file: string): void {
  const written = Users.parse(parse(readFileSync(file, "utf8"))).users;
  const besideFile = (path: string) => resolve(dirname(file), path);

  config.users = config.users.map((user) => {
    const tokenFile = written?.find(({ name }) => name === user.name)?.user?.tokenFile;
    const command: unknown = user.exec?.command;
    return {
      ...user,
      ...(tokenFile && { authProvider: { name: "tokenFile", config: { tokenFile: besideFile(tokenFile) } } }),
      ...(typeof command === "string" &&
        command.includes(sep) && { exec: { ...user.exec, command: besideFile(command) } }),
    };
  });
}
