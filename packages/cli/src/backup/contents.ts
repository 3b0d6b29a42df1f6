/** How many objects of each kind a backup holds. Its Hub carries the figures, for `approve` to check. */
import { GROUP } from "@skerry/api";
import { groupKindOf, type Manifest } from "@skerry/kube";

/** An annotation: `ConfigMap=3,Deployment.apps=2`. */
export const BACKUP_CONTENTS = `${GROUP}/backup-contents`;

export type Contents = ReadonlyMap<string, number>;

export function contentsOf(objects: readonly Manifest[]): Contents {
  const counts = new Map<string, number>();
  for (const groupKind of objects.map(groupKindOf)) counts.set(groupKind, (counts.get(groupKind) ?? 0) + 1);
  return counts;
}

export const encodeContents = (contents: Contents): string =>
  [...contents]
    .map(([groupKind, count]) => `${groupKind}=${count}`)
    .sort()
    .join(",");

export const decodeContents = (text = ""): Contents =>
  new Map(
    [...text.matchAll(/([^,=]+)=(\d+)/g)].map(([, groupKind = "", count]) => [groupKind, Number(count)]),
  );
