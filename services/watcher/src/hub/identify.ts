import { backupMarkOf, compareRevisions, type Hub, hubs, namespaceRef, recordedRestore } from "@skerry/api";
import type { Snapshot } from "@skerry/bus";
import { describe, type KubeObject, refOf } from "@skerry/kube";
import { type Context, readHub, recordRestore } from "@skerry/runtime";

export interface Signs {
  readonly identity: Hub;
  readonly systemUid: string | undefined;
  readonly revision: string;
}

/** Why the hub must have been restored, given what was known of it before these signs were read. */
export function restoreShownBy({ identity, systemUid, revision }: Signs, known: Snapshot | undefined) {
  const { spec } = identity;
  if (systemUid !== spec.systemUid) {
    return "the kube-system namespace has a new UID, so the hub's objects were restored into another cluster";
  }
  if (known?.id !== spec.id) return undefined;
  if (spec.epoch < known.epoch) return `the hub's epoch went back from ${known.epoch} to ${spec.epoch}`;
  if (spec.epoch === known.epoch && compareRevisions(revision, known.revision) < 0) {
    return `the hub's revision went back from ${known.revision} to ${revision}`;
  }
  return undefined;
}

/** Who the hub is and whether it can be trusted, as the beginning of a snapshot. */
export async function identify({ hub, emit }: Context, known: Snapshot | undefined, signal: AbortSignal) {
  const identity = await readHub(hub, signal);
  const system = await hub.get(namespaceRef("kube-system"), signal);
  const { value: page } = await hub.pages(hubs, signal).next();
  const revision = page?.resourceVersion ?? identity.metadata.resourceVersion;

  let restored = recordedRestore(identity);
  if (!restored) {
    restored = restoreShownBy({ identity, systemUid: system?.metadata.uid, revision }, known);
    if (restored) await recordRestore(hub, identity, restored, signal);
  }
  const { id, epoch } = identity.spec;
  if (restored && restored !== known?.restored) {
    await emit({ name: "hub.restored", data: { hub: id, message: restored }, occasion: String(epoch) });
  }
  return { type: "snapshot", complete: false, id, epoch, revision, restored } satisfies Snapshot;
}

export class BackupArrived extends Error {
  override readonly name = "BackupArrived";

  constructor(object: KubeObject) {
    super(`${describe(refOf(object))} comes from a backup of the hub ${backupMarkOf(object)}`);
  }
}

/** A hub that has since become another, or been approved, is left for the next round to judge. */
export async function recordArrival(
  { hub }: Context,
  { id, epoch }: Snapshot,
  { message }: BackupArrived,
  signal: AbortSignal,
): Promise<void> {
  const identity = await readHub(hub, signal);
  if (identity.spec.id !== id || identity.spec.epoch !== epoch || recordedRestore(identity)) return;
  await recordRestore(hub, identity, message, signal);
}
