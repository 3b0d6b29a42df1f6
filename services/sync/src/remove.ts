import { UNMARK } from "@skerry/api";
import type { Copy, Outcome, Remove } from "@skerry/bus";
import { groupKindOf, groupOf, KindNotServed, type Ref } from "@skerry/kube";
import { inspectContents, type RemovalTarget } from "./contents.ts";
import { planRemove } from "./plan.ts";
import { againstCopy, hasSameScope, type Target } from "./target.ts";

/** Deletes or releases one copy, judging only by what the member says of it now. */
export async function remove(target: RemovalTarget, order: Remove, signal: AbortSignal): Promise<Outcome> {
  const resource = await servedAs(target, order.resource, signal);
  if (!resource || !(await hasSameScope(target, resource, signal)))
    return { state: "Removed", digest: order.digest };
  const act = (copy: Copy | undefined) => removeCopy(target, { ...order, resource }, copy, signal);
  return againstCopy(target, resource, undefined, act, signal);
}

async function removeCopy(
  target: RemovalTarget,
  order: Remove,
  copy: Copy | undefined,
  signal: AbortSignal,
): Promise<Outcome> {
  const step = planRemove(order, copy, target.hubId);
  if (step.kind === "report") return step.outcome;

  const { resource, digest } = order;
  const { uid, resourceVersion } = step.copy;
  const data = { resource, cluster: target.name };
  const verdict =
    step.kind === "delete"
      ? await inspectContents(target, resource, signal)
      : ({
          kind: "keep",
          message: order.action === "release" ? "it was orphaned on the hub" : "it was adopted",
        } as const);

  switch (verdict.kind) {
    case "wait":
      return { state: "Waiting", digest, message: verdict.message };
    case "empty":
      await target.kube.delete(resource, signal, { uid, resourceVersion });
      await target.emit({ name: "object.deleted", data, occasion: uid });
      return { state: "Removed", digest };
    case "keep":
      await target.kube.patch(resource, { metadata: { ...UNMARK, resourceVersion } }, signal);
      await target.emit({
        name: "object.released",
        data: { ...data, message: verdict.message },
        occasion: `${uid} ${resourceVersion}`,
      });
      return { state: "Removed", digest };
  }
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
