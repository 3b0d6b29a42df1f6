import { clusterRef, type MemberCredential, secretData, systemSecret } from "@skerry/api";
import type { Kube } from "@skerry/kube";
import { ensure, manifestAt } from "../ensure.ts";

interface Member {
  readonly name: string;
  readonly id: string;
  readonly labels: Record<string, string>;
  readonly credential: MemberCredential;
  readonly sealingKey: string;
}

/** Records a member on the hub. Labels that it has already are kept. */
export async function register(hub: Kube, member: Member, signal: AbortSignal): Promise<void> {
  const { name, id, labels, credential, sealingKey } = member;
  const secret = systemSecret(`member-${name}`);
  await hub.apply(manifestAt(secret, { data: secretData(credential) }), signal);

  const spec = { id, credentialSecret: secret.name, sealingKey };
  // The labels are there from the first moment, or a policy could choose the member by mistake.
  const cluster = manifestAt(clusterRef(name), { spec });
  cluster.metadata.labels = labels;
  await ensure(hub, cluster, signal);
  await hub.patch(clusterRef(name), { metadata: { labels }, spec }, signal);
}
