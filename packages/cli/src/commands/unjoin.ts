import {
  Cluster,
  clusterRef,
  clusters,
  MemberCredential,
  MEMBERSHIP,
  readSecret,
  SYSTEM_NAMESPACE,
  systemSecret,
} from "@skerry/api";
import { Kube, type KubeconfigChoice, messageOf, tokenAccess, UserError } from "@skerry/kube";
import { readHub } from "@skerry/runtime";
import { withHub } from "../hub.ts";
import { disclaim } from "../join/claim.ts";

/** Removes a member, and leaves its workloads running. The member need not answer. */
export function unjoin(name: string, options: KubeconfigChoice, signal: AbortSignal): Promise<void> {
  return withHub(options, async (hub) => {
    const identity = await readHub(hub, signal);
    const fleet = Cluster.array().parse(await hub.list(clusters, signal));
    const cluster = fleet.find(({ metadata }) => metadata.name === name);
    if (!cluster) {
      const names = fleet.map(({ metadata }) => metadata.name).join(", ");
      throw new UserError(
        `there is no member named ${name}`,
        names ? `The members are: ${names}.` : "None has joined.",
      );
    }
    const secret = cluster.spec.credentialSecret ? systemSecret(cluster.spec.credentialSecret) : undefined;
    const stored = secret && (await hub.get(secret, signal));

    await hub.delete(clusterRef(name), signal);
    if (secret) await hub.delete(secret, signal);
    console.log(`${name} has left the fleet. Its workloads keep running.`);

    const credential = MemberCredential.safeParse(readSecret(stored)).data;
    const failure = credential && (await leave(credential, identity.spec.id).catch(messageOf));
    if (!failure) return;
    console.log(
      `Skerry's account in it could not be removed: ${failure}\n` +
        "If the cluster comes back, run these in it:\n" +
        `  kubectl -n ${SYSTEM_NAMESPACE} delete secret/${MEMBERSHIP.name} serviceaccount/skerry\n` +
        "  kubectl delete clusterrolebinding skerry:member",
    );
  });
}

async function leave(credential: MemberCredential, hubId: string): Promise<void> {
  const member = new Kube(tokenAccess(credential, credential.token));
  await disclaim(member, hubId).finally(() => member.close());
}
