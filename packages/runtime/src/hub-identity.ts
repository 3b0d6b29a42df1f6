import { dateFindings, HUB, Hub } from "@skerry/api";
import { type Kube, KindNotServed, UserError } from "@skerry/kube";

export async function readHub(hub: Kube, signal: AbortSignal): Promise<Hub> {
  const found = await hub.get(HUB, signal).catch((error: unknown) => {
    if (error instanceof KindNotServed) return undefined;
    throw error;
  });
  if (found) return Hub.parse(found);
  throw new UserError(
    "this cluster is not a Skerry hub",
    "Check --kubeconfig and --context, or run `skerry init` to make it one.",
  );
}

/** The evidence of a restore fades as the hub's revision grows, so the verdict is kept on the hub. */
export async function recordRestore(hub: Kube, identity: Hub, message: string, signal: AbortSignal) {
  const observedGeneration = identity.metadata.generation;
  const finding = {
    type: "Restored",
    status: "True",
    reason: "AwaitingApproval",
    message,
    observedGeneration,
  } as const;
  await hub.setStatus(identity, { conditions: dateFindings([finding], undefined, new Date()) }, signal);
}
