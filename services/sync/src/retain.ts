import type { Apply } from "@skerry/bus";
import { type KubeObject, type Manifest, mapAt, valueAt, withValueAt } from "@skerry/kube";

/**
 * The manifest with the member's own values where those are the member's to set. Leaving such a field
 * out would not do: server-side apply removes what its only manager stops sending.
 */
export function withRetained(
  manifest: Manifest,
  live: KubeObject,
  { retain = [], replicasPath }: Apply,
  autoscaled: boolean,
): Manifest {
  const kept = retain.reduce((sent, path) => mapAt(sent, path, (_, theirs) => theirs, live), manifest);
  if (!autoscaled || !replicasPath) return kept;

  // Zero switches an HPA off. It is how the hub stops a copy, and no HPA would bring the copy back.
  const [ours, theirs] = [valueAt(manifest, ...replicasPath), valueAt(live, ...replicasPath)];
  return ours === 0 || !theirs ? kept : withValueAt(kept, replicasPath, theirs);
}
