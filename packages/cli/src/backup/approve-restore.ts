import {
  BACKUP_MARK,
  backupMarkOf,
  HUB,
  Hub,
  hubs,
  LAST_APPLIED,
  pendingRemovals,
  recordedRestore,
  versionOf,
} from "@skerry/api";
import {
  countOf,
  describe,
  groupKindOf,
  hasCode,
  keyOf,
  type Kube,
  type KubeObject,
  messageOf,
  refOf,
  UserError,
} from "@skerry/kube";
import { readHub, recordApproval, recordRestore } from "@skerry/runtime";
import { inBatches } from "../batches.ts";
import { admissionPolicies } from "../hub-setup/admission.ts";
import { warn } from "../output.ts";
import { boundRemovals } from "./bound-removals.ts";
import { BACKUP_CONTENTS } from "./contents.ts";
import { gapsIn } from "./gaps.ts";
import { managersPatchFor } from "./managers.ts";
import { errorFor, isEssential, readStore } from "./read-store.ts";

const GAPS_SHOWN = 50;

interface Approval {
  readonly identity: Hub;
  readonly systemUid: string | undefined;
  /** Go on even though objects are missing. */
  readonly force: boolean;
}

/** Begins a new epoch, once all of the backup has arrived. If it is interrupted, it can be run again. */
export async function approveRestore(hub: Kube, approval: Approval, signal: AbortSignal): Promise<void> {
  const { identity, systemUid, force } = approval;
  const store = await readStore(hub, [], signal);
  for (const failure of store.failures) {
    if (isEssential(failure.group)) throw errorFor(failure);
    warn(failure.cause);
  }
  const marked = store.objects.filter((object) => backupMarkOf(object) !== undefined);
  refuseForeign(marked, identity);
  reportGaps(gapsIn(store, identity), force);

  // Those of an etcd snapshot. A backup's are limited already, and their revisions are the new hub's.
  await inBatches(store.objects, async (object) => {
    const { spec } = boundRemovals(object, versionOf(identity.spec.epoch, object.metadata.resourceVersion));
    if (spec !== object["spec"]) await hub.patch(refOf(object), { spec }, signal);
  });

  // The marks are one reason why the services stand still. This one lasts while those come off.
  const current = await reread(hub, identity, signal);
  if (!recordedRestore(current)) await recordRestore(hub, current, "a backup was applied", signal);
  await hub.patch(HUB, { metadata: { annotations: { [BACKUP_CONTENTS]: null } } }, signal);
  await inBatches(store.objects, async (object) => {
    const isMarked = backupMarkOf(object) !== undefined && groupKindOf(object) !== groupKindOf(hubs);
    const patches = [managersPatchFor(object), isMarked && { metadata: { annotations: unmarking(object) } }];
    try {
      for (const patch of patches) if (patch) await hub.patch(refOf(object), patch, signal);
    } catch (error) {
      if (hasCode(error, 404)) return;
      // One namespace's object must not keep the whole hub read-only.
      if (isMarked || !hasCode(error, 400, 403, 422)) throw error;
      warn(`${describe(refOf(object))} did not take its field managers back: ${messageOf(error)}`);
    }
  });

  const { metadata } = await reread(hub, identity, signal);
  // The backup knows nothing of the epochs that came after it. The clock is ahead of them all.
  const epoch = Math.max(identity.spec.epoch + 1, Math.floor(Date.now() / 1000));
  const approved = await hub.patch(
    HUB,
    {
      metadata: { resourceVersion: metadata.resourceVersion, annotations: unmarking(identity) },
      spec: { epoch, systemUid },
    },
    signal,
  );
  await recordApproval(hub, Hub.parse(approved), signal);

  const owed = store.objects.filter((object) => groupKindOf(object) === groupKindOf(pendingRemovals)).length;
  const removals = owed > 0 ? `, and carry out ${countOf(owed, "pending removal")}` : "";
  console.log(`The restored hub is approved. The members will now follow what it holds${removals}.`);
  const present = new Set(store.objects.map((object) => keyOf(refOf(object))));
  if (!admissionPolicies.every((policy) => present.has(keyOf(refOf(policy))))) {
    warn("the hub lacks Skerry's admission policies and roles. Run `skerry init`.");
  }
}

async function reread(hub: Kube, checked: Hub, signal: AbortSignal): Promise<Hub> {
  const current = await readHub(hub, signal);
  if (current.metadata.generation === checked.metadata.generation) return current;
  throw new UserError("the Hub object changed meanwhile", "Let the restore end, and approve again.");
}

/** kubectl's copy of what it restored would double the object's size for good. */
function unmarking({ metadata }: KubeObject) {
  const isCopyOfBackup = metadata.annotations?.[LAST_APPLIED]?.includes(BACKUP_MARK);
  return { [BACKUP_MARK]: null, ...(isCopyOfBackup && { [LAST_APPLIED]: null }) };
}

/** Under another identity, the hub could not reach the members, and would know none of its copies. */
function refuseForeign(marked: readonly KubeObject[], { spec: { id } }: Hub): void {
  const foreign = marked.find((object) => backupMarkOf(object) !== id);
  if (!foreign) return;
  throw new UserError(
    `${describe(refOf(foreign))} comes from a backup of the hub ${backupMarkOf(foreign)}, and this is the hub ${id}`,
    `Apply the rest of that backup, whose Hub object is missing. If it came here by mistake, take off its annotation ${BACKUP_MARK}.`,
  );
}

function reportGaps(gaps: readonly string[], force: boolean): void {
  for (const gap of gaps.slice(0, GAPS_SHOWN)) warn(gap);
  if (gaps.length > GAPS_SHOWN) warn(`and ${gaps.length - GAPS_SHOWN} more`);
  if (gaps.length === 0 || force) return;
  throw new UserError(
    "the restore is incomplete",
    "Apply the backup again until kubectl reports no error. To do without what is missing, add --force.",
  );
}
