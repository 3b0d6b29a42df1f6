/**
 * Finds what has changed in a collection since a change that the caller saw, without listing it.
 *
 * A revision alone proves nothing: a cluster that was restored or wiped uses the same numbers again. So the
 * watch starts just before that change, and the server has to begin by repeating it, with the same content and
 * the same times in it. A server with another history cannot, nor one that no longer remembers that far back.
 *
 * The answer is as fresh as the server's watch cache, like every change that a watch tells of.
 */
import type { Collection, Kube } from "./client.ts";
import { keyOf } from "./key.ts";
import { KubeObject, refOf } from "./object.ts";
import { requestWatch } from "./watch-request.ts";

/** Nothing marks the end of a watch's backlog, so it is asked for in the shortest spells until one is empty. */
const SPELL_S = 1;
/** They are all held at once, where a list holds one page. */
const MAX_CHANGES = 2000;

/** A change that the caller saw. */
export interface Milestone {
  readonly revision: string;
  matches(object: KubeObject): boolean;
}

export interface Change {
  /** As it was last seen. */
  readonly object: KubeObject;
  /** At the milestone. */
  readonly existed: boolean;
  readonly exists: boolean;
}

export interface Missed {
  /** By the objects' keys. */
  readonly changes: ReadonlyMap<string, Change>;
  /** As the latest change left it, which may be the milestone. */
  readonly last: KubeObject;
}

/** Undefined if the collection has to be listed. It throws where the server refuses, or its revisions are no numbers. */
export async function catchUp(
  kube: Kube,
  collection: Collection,
  from: Milestone,
  signal: AbortSignal,
): Promise<Missed | undefined> {
  const { value: page } = await kube.pages(collection, signal, 1).next();
  const present = BigInt(page?.resourceVersion ?? 0);
  const changes = new Map<string, Change>();
  let last: KubeObject | undefined;

  for (;;) {
    const request = {
      after: last?.metadata.resourceVersion ?? String(BigInt(from.revision) - 1n),
      seconds: SPELL_S,
    };
    let isEmpty = true;
    for await (const line of requestWatch(kube, collection, request, signal)) {
      if (line.type === "BOOKMARK") continue;
      const object = KubeObject.parse(line.object);
      const [isFirst, key] = [!last, keyOf(refOf(object))];
      last = object;
      if (isFirst && !from.matches(object)) return undefined;
      if (!isFirst) {
        const existed = changes.get(key)?.existed ?? line.type !== "ADDED";
        changes.set(key, { object, existed, exists: line.type !== "DELETED" });
        isEmpty = false;
      }
      if (changes.size > MAX_CHANGES) return undefined;
      if (BigInt(object.metadata.resourceVersion) >= present) return { changes, last };
    }
    if (isEmpty) return last && { changes, last };
  }
}
