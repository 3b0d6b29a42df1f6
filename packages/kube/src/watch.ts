/**
 * Follows a collection for as long as the signal lives.
 *
 * Guarantees: every list is bracketed by `listing` and `listed`, and the objects in between are the
 * whole collection, so one that was known and is not among them has gone. A list that fails half-way
 * gets no `listed`. The consumer sets the pace: nothing is read until it asks.
 *
 * After any failure the collection is listed again, where client-go would resume. A server that comes
 * back may have been restored or wiped, and would then wait in silence for a revision from the future.
 */
import { StringDecoder } from "node:string_decoder";
import * as z from "zod";
import { ApiError, hasCode } from "./api-error.ts";
import type { Collection, Kube } from "./client.ts";
import { type Form, OBJECTS } from "./form.ts";
import { parseJson } from "./json.ts";
import type { KubeObject } from "./object.ts";
import { backoff, pause } from "./pause.ts";

/**
 * The server ends each watch after this long, and the next resumes without a list. That is the only
 * sign of life on a quiet collection, for which a server need send no bookmark.
 */
const SERVER_TIMEOUT_S = 24;
/** Silence beyond the server's time-out means a dead link. */
const SILENCE_MS = 30_000;
const MAX_BACKOFF_MS = 3000;

export type WatchEvent<Item = KubeObject> =
  | { readonly type: "listing" }
  | { readonly type: "present"; readonly object: Item }
  | { readonly type: "listed" }
  | { readonly type: "deleted"; readonly object: Item }
  | { readonly type: "failed"; readonly error: unknown };

const Line = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["ADDED", "MODIFIED", "DELETED", "BOOKMARK"]),
    object: z.looseObject({ metadata: z.looseObject({ resourceVersion: z.string() }) }),
  }),
  z.object({ type: z.literal("ERROR"), object: z.unknown() }),
]);

export const watch = (kube: Kube, collection: Collection, signal: AbortSignal, pageSize?: number) =>
  watchAs(OBJECTS, kube, collection, signal, pageSize);

export async function* watchAs<Item>(
  form: Form<Item>,
  kube: Kube,
  collection: Collection,
  signal: AbortSignal,
  pageSize?: number,
): AsyncGenerator<WatchEvent<Item>, void> {
  let failures = 0;
  while (!signal.aborted) {
    try {
      let resourceVersion = yield* list(form, kube, collection, signal, pageSize);
      for (;;) {
        const began = performance.now();
        resourceVersion = yield* follow(form, kube, collection, resourceVersion, signal);
        failures = 0;
        // A server that is shutting down ends each watch at once.
        if (performance.now() - began < 1000) await pause(1000, signal);
      }
    } catch (error) {
      if (signal.aborted) return;
      // 410: the history that we needed was compacted, which is routine.
      if (!hasCode(error, 410)) yield { type: "failed", error };
      await pause(backoff(++failures, MAX_BACKOFF_MS), signal).catch(() => undefined);
    }
  }
}

async function* list<Item>(
  form: Form<Item>,
  kube: Kube,
  collection: Collection,
  signal: AbortSignal,
  pageSize?: number,
) {
  let resourceVersion: string | undefined;
  for await (const page of kube.pagesAs(form, collection, signal, pageSize)) {
    if (resourceVersion === undefined) yield { type: "listing" } as const;
    resourceVersion = page.resourceVersion;
    for (const object of page.objects) yield { type: "present", object } as const;
  }
  yield { type: "listed" } as const;
  return resourceVersion ?? "";
}

/** One watch request. Returns the version to go on from. */
async function* follow<Item>(
  form: Form<Item>,
  kube: Kube,
  collection: Collection,
  from: string,
  signal: AbortSignal,
) {
  const query = {
    watch: true,
    resourceVersion: from,
    allowWatchBookmarks: true,
    timeoutSeconds: SERVER_TIMEOUT_S,
    labelSelector: collection.labelSelector,
    fieldSelector: collection.fieldSelector,
  };
  const path = await kube.pathOf(collection, signal);
  const { body } = await kube.transport.open(
    { path, query, accept: form.accept, silenceMs: SILENCE_MS },
    signal,
  );

  let resourceVersion = from;
  for await (const text of linesOf(body)) {
    const line = Line.parse(parseJson(text));
    if (line.type === "ERROR") throw new ApiError(500, line.object);
    resourceVersion = line.object.metadata.resourceVersion;
    if (line.type === "BOOKMARK") continue;
    const type = line.type === "DELETED" ? "deleted" : "present";
    for (const object of form.ofChange(line.object)) yield { type, object } as const;
  }
  return resourceVersion;
}

/** Unlike readline, this reads no further than it is asked to, and ends lines only at a line feed. */
async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new StringDecoder("utf8");
  let partial = "";
  for await (const chunk of chunks) {
    const lines = decoder.write(chunk).split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    yield* lines.filter(Boolean);
  }
}
