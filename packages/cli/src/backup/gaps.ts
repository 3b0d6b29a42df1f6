import {
  API_VERSION,
  backupMarkOf,
  type Hub,
  overridePolicies,
  ownerUidOf,
  Placement,
  sourceRefOf,
  takesBackupMark,
} from "@skerry/api";
import { describe, groupKindOf, keyOf, type Ref, refOf } from "@skerry/kube";
import { belongsInBackup } from "./belongs.ts";
import { BACKUP_CONTENTS, contentsOf, decodeContents } from "./contents.ts";
import { isPlacement } from "./kinds.ts";
import type { Store } from "./read-store.ts";

/** What a restore still lacks, a line each. The services would take each lack for somebody's intent. */
export function gapsIn({ kinds, objects }: Store, identity: Hub): string[] {
  const present = new Set(objects.map((object) => keyOf(refOf(object))));
  const ownerless = objects
    .filter(isPlacement)
    .map((object) => Placement.parse(object))
    .filter((placement) => !placement.metadata.deletionTimestamp && ownerUidOf(placement) === undefined);
  const sources = ownerless
    .filter(({ spec }) => spec.clusters.length > 0 && kinds.has(groupKindOf(spec.resource)))
    .map(sourceRefOf)
    .filter((source) => !present.has(keyOf(source)))
    .map((source) => `${describe(source)} is missing, so its copies would be released`);

  const rules = new Set(
    ownerless
      .flatMap(rulesOf)
      .filter((rule) => !present.has(keyOf(rule)))
      .map((rule) => `${describe(rule)} is missing, so copies would change`),
  );

  // `init` makes a key and the scheduler makes Placements, and neither is the backup's.
  const arrived = contentsOf(
    objects.filter((object) => (takesBackupMark(object) ? backupMarkOf(object) : belongsInBackup(object))),
  );
  const counts = [...decodeContents(identity.metadata.annotations?.[BACKUP_CONTENTS])]
    .map(([groupKind, count]) => ({ groupKind, count, found: arrived.get(groupKind) ?? 0 }))
    .filter(({ count, found }) => found < count)
    .map(({ groupKind, count, found }) => `${groupKind}: ${found} of the backup's ${count} have arrived`);
  return [...sources, ...rules, ...counts];
}

/** The overrides in force. One that is lost is lifted, where a lost policy only freezes. */
function rulesOf({ metadata: { namespace }, spec: { overrides = [], frozen } }: Placement): Ref[] {
  return (frozen ? [] : overrides).map(({ kind, name }) => ({
    apiVersion: API_VERSION,
    kind,
    name,
    ...(kind === overridePolicies.kind && { namespace }),
  }));
}
