import { type Access, loadKubeconfig, messageOf, UserError } from "@skerry/kube";
import { nextStepFor } from "../failure.ts";

/** Two clusters are in play, so a failure must say which of them it came from. */
export async function inMember<Result>(step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (cause) {
    throw new UserError(`member: ${messageOf(cause)}`, nextStepFor(cause), { cause });
  }
}

export const memberAccess = (kubeconfig: string, context: string | undefined): Promise<Access> =>
  inMember(async () => loadKubeconfig({ kubeconfig, context }));
