/** Skerry's service account in a member. It may write any kind, so it is bound to cluster-admin. */
import { readSecret, SYSTEM_NAMESPACE, systemSecret } from "@skerry/api";
import { type Kube, poll, type Ref } from "@skerry/kube";
import * as z from "zod";
import { ensure, manifestAt } from "../ensure.ts";

const RBAC = "rbac.authorization.k8s.io";
export const ACCOUNT: Ref = {
  apiVersion: "v1",
  kind: "ServiceAccount",
  namespace: SYSTEM_NAMESPACE,
  name: "skerry",
};
const BINDING: Ref = { apiVersion: `${RBAC}/v1`, kind: "ClusterRoleBinding", name: "skerry:member" };
const TOKEN = systemSecret("skerry-token");

const TOKEN_CONTROLLER_MS = 3000;
const YEAR_S = 365 * 24 * 3600;

const TokenRequest = z.object({ status: z.object({ token: z.string(), expirationTimestamp: z.string() }) });

export async function openAccount(member: Kube, signal: AbortSignal): Promise<void> {
  await ensure(member, manifestAt(ACCOUNT), signal);
  const grant = {
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: ACCOUNT.kind, namespace: ACCOUNT.namespace, name: ACCOUNT.name }],
  };
  await member.apply(manifestAt(BINDING, grant), signal);
}

export const revokeToken = (member: Kube, signal: AbortSignal) => member.delete(TOKEN, signal);

export async function tokenOf(
  member: Kube,
  signal: AbortSignal,
): Promise<{ token: string; expires?: string }> {
  const secret = manifestAt(TOKEN, { type: "kubernetes.io/service-account-token" });
  secret.metadata.annotations = { "kubernetes.io/service-account.name": ACCOUNT.name };
  await ensure(member, secret, signal);
  const filled = async () => readSecret(await member.get(TOKEN, signal))["token"];
  const token = await poll(filled, TOKEN_CONTROLLER_MS, signal);
  if (token) return { token };

  // No token controller runs here. The API server issues only tokens that expire.
  const path = `${await member.pathOf(ACCOUNT, signal)}/token`;
  const body = {
    apiVersion: "authentication.k8s.io/v1",
    kind: "TokenRequest",
    spec: { expirationSeconds: YEAR_S },
  };
  const { status } = TokenRequest.parse(
    await member.transport.request({ method: "POST", path, body }, signal),
  );
  return { token: status.token, expires: status.expirationTimestamp };
}

/**
 * Run with the account's own token, which deleting either the account or its binding would end. So the
 * account is made to follow the binding, by way of the member's garbage collector.
 */
export async function closeAccount(member: Kube, signal: AbortSignal): Promise<void> {
  const binding = await member.get(BINDING, signal);
  if (!binding) return;
  const ownerReferences = [{ ...BINDING, uid: binding.metadata.uid }];
  await member.patch(ACCOUNT, { metadata: { ownerReferences } }, signal);
  await member.delete(BINDING, signal);
}
