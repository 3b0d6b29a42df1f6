import { identityOf } from "@skerry/api";
import { groupKindOfType } from "@skerry/interpret";
import { ApiError, groupKindOf, hasCode, isConflict, withValueAt } from "@skerry/kube";
import type { Context } from "@skerry/runtime";
import type { Autoscaler } from "./autoscalers.ts";
import type { Decision } from "./decide.ts";
import type { Scalable } from "./target.ts";

/** Sets the target's count, provided that it is still the object that was judged. Returns the hub's refusal, if any. */
export async function rescale(
  { hub, view, emit }: Context,
  { object: hpa, target }: Autoscaler,
  { object, replicas: previous, replicasPath }: Scalable,
  { replicas, cause }: Decision,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { uid, resourceVersion } = object.metadata;
  const unchanged = { metadata: { resourceVersion } };
  // A ResourceType's path wins over a scale subresource, which the kind need not have.
  const isDescribed = view
    .resourceTypes()
    .some(({ spec }) => spec.replicas && groupKindOfType(spec) === groupKindOf(target));
  try {
    const { metadata } = isDescribed
      ? await hub.patch(target, withValueAt(unchanged, replicasPath, replicas), signal)
      : await hub.patch(target, { ...unchanged, spec: { replicas } }, signal, "scale");
    if (metadata.resourceVersion === resourceVersion)
      return `the hub kept ${previous} replicas: see its admission policies`;
  } catch (error) {
    if (!(error instanceof ApiError) || isConflict(error)) throw error;
    const lacksRole = isDescribed && hasCode(error, 403) && error.message.includes("cannot patch resource");
    return lacksRole
      ? `${error.message}. Give the group ${identityOf("autoscaler")} that right`
      : error.message;
  }
  const data = { resource: target, autoscaler: hpa.metadata.name, replicas, previous, message: cause };
  await emit({ name: "autoscaler.scaled", data, occasion: `${uid} ${resourceVersion}` });
  return undefined;
}
