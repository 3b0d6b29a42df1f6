import { isNamespace, UNMARK } from "@skerry/api";
import type { Copy, Outcome, Remove } from "@skerry/bus";
import { groupKindOf, groupOf, KindNotServed, type Ref } from "@skerry/kube";
import { inspectNamespace } from "./namespace-guard.ts";
import { planRemove } from "./plan.ts";
import { refusalOf } from "./refusal.ts";
import { againstCopy, type Target } from "./target.ts";

/** Deletes or releases one copy, judging only by what the member says of it now. */
export async function remove(
  target: Target,
  order: Remove,
  isLeaving: (key: string) => boolean,
  signal: AbortSignal,
): Promise<Outcome> {
  const { digest } = order;
  try {
    const resource = await servedAs(target, order.resource, signal);
    if (!resource) return { state: "Removed", digest };
    const act = (copy: Copy | undefined) =>
      removeCopy(target, { ...order, resource }, copy, isLeaving, signal);
    return await againstCopy(target, resource, undefined, act, signal);
  } catch (error) {
    return refusalOf(error, digest);
  }
}

async function removeCopy(
  target: Target,
  order: Remove,
  copy: Copy | undefined,
  isLeaving: (key: string) => boolean,
  signal: AbortSignal,
): Promise<Outcome> {
  const step = planRemove(order, copy, target.hubId);
  if (step.kind === "report") return step.outcome;

  const { resource, digest } = order;
  const { uid, resourceVersion } = step.copy;
  const data = { resource, cluster: target.name };

  let message = order.action === "release" ? "it was orphaned on the hub" : "it was adopted";
  if (step.kind === "delete") {
    const verdict = isNamespace(resource)
      ? await inspectNamespace(target, resource.name, isLeaving, signal)
      : undefined;
    if (verdict?.kind === "wait") return { state: "Waiting", digest, message: verdict.message };
    if (verdict?.kind !== "keep") {
      await target.kube.delete(resource, signal, { uid, resourceVersion });
      await target.emit({ name: "object.deleted", data, occasion: uid });
      return { state: "Removed", digest };
    }
    message = verdict.message;
  }
  await target.kube.patch(resource, { metadata: { ...UNMARK, resourceVersion } }, signal);
  await target.emit({
    name: "object.released",
    data: { ...data, message },
    occasion: `${uid} ${resourceVersion}`,
  });
  return { state: "Removed", digest };
}

/** The object under a version that the member serves. Undefined if it surely serves none, and so has none. */
async function servedAs({ kube }: Target, resource: Ref, signal: AbortSignal): Promise<Ref | undefined> {
  try {
    await kube.discovery.resolve(resource, signal);
    return resource;
  } catch (error) {
    if (!(error instanceof KindNotServed)) throw error;
    const { resources, failed } = await kube.discovery.survey(signal);
    if (failed.some(({ group }) => group === groupOf(resource.apiVersion))) throw error;
    const served = resources.find((candidate) => groupKindOf(candidate) === groupKindOf(resource));
    return served && { ...resource, apiVersion: served.apiVersion };
  }
}
