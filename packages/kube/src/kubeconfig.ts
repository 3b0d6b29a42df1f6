import { readFileSync } from "node:fs";
import type { Cluster, User } from "@kubernetes/client-node/dist/config_types.js";
import { type Access, bearer, type Credential, type Endpoint } from "./access.ts";
import { ExecPlugin, runExecPlugin } from "./exec-plugin.ts";
import { valueAt } from "./json.ts";
import { readKubeconfigs } from "./kubeconfig-files.ts";
import { messageOf, UserError } from "./user-error.ts";

/** A kubeconfig and the files that it names are replaced before they expire. client-go rereads as often. */
const REREAD_MS = 60_000;

export interface KubeconfigChoice {
  /** Absent: `KUBECONFIG`, then `~/.kube/config`, then the pod's service account. */
  readonly kubeconfig?: string | undefined;
  /** Absent: the current context. */
  readonly context?: string | undefined;
}

export interface Context extends Access {
  readonly namespace: string;
}

/** Finds a cluster as kubectl does. Its credential and authority follow the files, and its address never changes. */
export function loadKubeconfig(choice: KubeconfigChoice): Context {
  let found = findContext(choice);
  const { name, endpoint, namespace } = found;
  let isFirst = true;
  const reread = () => {
    try {
      const fresh = findContext({ ...choice, context: name });
      if (fresh.endpoint.server === endpoint.server) found = fresh;
    } catch {
      // It may be half written. What was read before is the best there is, and the server judges it.
    }
  };
  return {
    endpoint,
    namespace,
    async credential(signal) {
      if (!isFirst) reread();
      isFirst = false;
      const own = found.user ? await credentialOf(found.user, found.endpoint, signal) : { headers: {} };
      return { ...own, ca: found.endpoint.ca };
    },
  };
}

/** Where files share a name, the first wins. */
function findContext(choice: KubeconfigChoice) {
  const configs = readKubeconfigs(choice.kubeconfig);
  const contexts = configs.flatMap((config) => config.contexts);
  const name = choice.context ?? configs.find((config) => config.currentContext)?.currentContext;
  const context = contexts.find((candidate) => candidate.name === name);
  if (!context) {
    throw new UserError(
      name ? `the kubeconfig has no context "${name}"` : "the kubeconfig has no current context",
      contexts.length > 0
        ? `Name one of: ${contexts.map((candidate) => candidate.name).join(", ")}.`
        : "It has no contexts at all: check that this is the right file.",
    );
  }
  const undefinedIn = (what: string) =>
    new UserError(
      `the context "${context.name}" names the ${what}, which the kubeconfig does not define`,
      "Add it, or choose another context.",
    );
  const cluster = configs.flatMap((config) => config.clusters).find((c) => c.name === context.cluster);
  const user = configs.flatMap((config) => config.users).find((u) => u.name === context.user);
  if (!cluster) throw undefinedIn(`cluster "${context.cluster}"`);
  if (context.user && !user) throw undefinedIn(`user "${context.user}"`);

  return {
    name: context.name,
    endpoint: endpointOf(cluster),
    namespace: context.namespace ?? "default",
    user,
  };
}

export const contextNames = (kubeconfig: string | undefined): string[] =>
  readKubeconfigs(kubeconfig).flatMap(({ contexts }) => contexts.map(({ name }) => name));

function endpointOf(cluster: Cluster): Endpoint {
  if (cluster.skipTLSVerify) {
    throw new UserError(
      `the cluster "${cluster.name}" sets insecure-skip-tls-verify, and Skerry always verifies TLS`,
      "Give its certificate-authority in the kubeconfig, and tls-server-name if the address differs.",
    );
  }
  if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw new UserError(
      `the server of the cluster "${cluster.name}" is not a URL: ${cluster.server}`,
      "Write it as https://HOST:PORT.",
    );
  }
  return {
    server: cluster.server,
    ca: inlineOrFile(cluster.caData, cluster.caFile),
    tlsServerName: cluster.tlsServerName,
    proxyUrl: cluster.proxyUrl,
  };
}

async function credentialOf(user: User, endpoint: Endpoint, signal: AbortSignal): Promise<Credential> {
  const impersonation = user.impersonateUser ? { "impersonate-user": user.impersonateUser } : undefined;
  const own: Credential = user.exec
    ? await runExecPlugin(ExecPlugin.parse(user.exec), endpoint, signal)
    : { headers: authorizationOf(user), expiresAt: Date.now() + REREAD_MS };
  return {
    cert: own.cert ?? inlineOrFile(user.certData, user.certFile),
    key: own.key ?? inlineOrFile(user.keyData, user.keyFile),
    headers: { ...own.headers, ...impersonation },
    expiresAt: own.expiresAt,
  };
}

function authorizationOf(user: User): Record<string, string> {
  const tokenFile = valueAt(user.authProvider, "config", "tokenFile");
  const token =
    typeof tokenFile === "string"
      ? inlineOrFile(undefined, tokenFile)
      : (user.token ?? valueAt(user.authProvider, "config", "id-token"));
  if (typeof token === "string") return bearer(token);
  if (!user.username) return {};
  return { authorization: `Basic ${Buffer.from(`${user.username}:${user.password}`).toString("base64")}` };
}

function inlineOrFile(base64: string | undefined, file: string | undefined): string | undefined {
  if (base64) return Buffer.from(base64, "base64").toString();
  try {
    return file ? readFileSync(file, "utf8") : undefined;
  } catch (error) {
    throw new UserError(
      `cannot read a file that the kubeconfig names: ${messageOf(error)}`,
      "Correct the path, or inline the file with `kubectl config view --flatten`.",
    );
  }
}
