import { compareRevisions } from "@skerry/api";
import type { Progress } from "@skerry/bus";
import type { Change } from "@skerry/kube";

/**
 * Whether the changes since a note of progress bring the stored records up to date. They do not if the records
 * are ahead of them, as when the server lags, or if the bus has lost or gained one that they do not mention.
 *
 * A server that lags between an object's creation and its deletion, both after the note, is not noticed.
 *
 * @param stored The revision of each record, by its object's key.
 * @param changes Those of the objects that are published.
 */
export function isContinued(
  { revision, count }: Pick<Progress, "revision" | "count">,
  stored: ReadonlyMap<string, string>,
  changes: ReadonlyMap<string, Change>,
): boolean {
  let accounted = 0;
  for (const [key, { existed, exists }] of changes) {
    if (existed && exists && !stored.has(key)) return false;
    if (existed) accounted++;
  }
  for (const [key, has] of stored) {
    const change = changes.get(key);
    if (compareRevisions(has, change?.object.metadata.resourceVersion ?? revision) > 0) return false;
    if (!change) accounted++;
  }
  return accounted === count;
}
