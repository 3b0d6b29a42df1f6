import { epochOf, type Placement, recordedRestore, sourceRefOf } from "@skerry/api";
import { describe, type Kube, type KubeObject, refOf } from "@skerry/kube";
import { readHub, recordRestore } from "@skerry/runtime";
import type { Ahead } from "./assess.ts";

/**
 * A member holds a newer copy than the latest that it was sent. That may only mean that the bus is
 * behind, so the hub is asked. If the hub says just what the bus does, it has gone back in time.
 */
export async function suspectRestore(
  hub: Kube,
  { source, placement }: { readonly source: KubeObject | undefined; readonly placement: Placement },
  ahead: Ahead & { readonly cluster: string },
  signal: AbortSignal,
): Promise<void> {
  const resource = sourceRefOf(placement);
  const identity = await readHub(hub, signal);
  const [freshSource, freshPlacement] = await Promise.all([
    hub.get(resource, signal),
    hub.get(refOf(placement), signal),
  ]);
  const confirmed =
    epochOf(ahead.sent) === identity.spec.epoch &&
    freshSource?.metadata.resourceVersion === source?.metadata.resourceVersion &&
    freshPlacement?.metadata.resourceVersion === placement.metadata.resourceVersion;
  if (!confirmed || recordedRestore(identity)) return;

  const message = `${ahead.cluster} holds ${describe(resource)} at version ${ahead.held}, and the hub at ${ahead.sent}`;
  await recordRestore(hub, identity, message, signal);
}
