import { compareVersions, type Placement, recordedRestore, sourceRefOf, versionOf } from "@skerry/api";
import { describe, type Kube, refOf } from "@skerry/kube";
import { readHub, recordRestore } from "@skerry/runtime";

/**
 * A member holds a newer copy than it was sent. That may only mean that the bus is behind, so the hub
 * is asked. If it too is behind, it has gone back in time.
 */
export async function suspectRestore(
  hub: Kube,
  placement: Placement,
  ahead: { readonly cluster: string; readonly version: string },
  signal: AbortSignal,
): Promise<void> {
  const resource = sourceRefOf(placement);
  const identity = await readHub(hub, signal);
  const [source, record] = await Promise.all([hub.get(resource, signal), hub.get(refOf(placement), signal)]);
  if (!record || recordedRestore(identity)) return;

  const revisions = [record.metadata.resourceVersion, source?.metadata.resourceVersion ?? "0"] as const;
  const version = versionOf(identity.spec.epoch, ...revisions);
  if (compareVersions(ahead.version, version) <= 0) return;
  const message = `${ahead.cluster} holds ${describe(resource)} at version ${ahead.version}, and the hub at ${version}`;
  await recordRestore(hub, identity, message, signal);
}
