import { Cluster, clusterRef, secretData, systemSecret } from "@skerry/api";
import type { Kube } from "@skerry/kube";

/** Has the services reach a push member at another address, for which its certificate must hold. */
export async function reroute(hub: Kube, member: string, server: string, signal: AbortSignal): Promise<void> {
  const { spec } = Cluster.parse(await hub.get(clusterRef(member), signal));
  await hub.patch(systemSecret(spec.credentialSecret ?? ""), { data: secretData({ server }) }, signal);
}
