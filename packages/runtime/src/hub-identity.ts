import { dateFindings, type Finding, HUB, Hub } from "@skerry/api";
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
export const recordRestore = (hub: Kube, identity: Hub, message: string, signal: AbortSignal) =>
  record(hub, identity, { status: "True", reason: "AwaitingApproval", message }, signal);

export const recordApproval = (hub: Kube, identity: Hub, signal: AbortSignal) =>
  record(hub, identity, { status: "False", reason: "Approved", message: "" }, signal);

async function record(
  hub: Kube,
  identity: Hub,
  verdict: Omit<Finding, "type">,
  signal: AbortSignal,
): Promise<void> {
  const finding = { type: "Restored", ...verdict, observedGeneration: identity.metadata.generation };
  await hub.setStatus(identity, { conditions: dateFindings([finding], undefined, new Date()) }, signal);
}
