import { StringDecoder } from "node:string_decoder";
import * as z from "zod";
import { ApiError } from "./api-error.ts";
import type { Collection, Kube } from "./client.ts";
import { parseJson } from "./json.ts";

/** Silence beyond the server's time-out means a dead link. */
const GRACE_S = 6;

const Line = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["ADDED", "MODIFIED", "DELETED", "BOOKMARK"]),
    object: z.looseObject({ metadata: z.looseObject({ resourceVersion: z.string() }) }),
  }),
  z.object({ type: z.literal("ERROR"), object: z.unknown() }),
]);

export interface WatchRequest {
  readonly after: string;
  /** The server ends the watch after this long. */
  readonly seconds: number;
  readonly accept?: string | undefined;
}

/** The changes and bookmarks that one watch request is answered with. */
export async function* requestWatch(
  kube: Kube,
  collection: Collection,
  { after, seconds, accept }: WatchRequest,
  signal: AbortSignal,
) {
  const query = {
    watch: true,
    resourceVersion: after,
    allowWatchBookmarks: true,
    timeoutSeconds: seconds,
    labelSelector: collection.labelSelector,
    fieldSelector: collection.fieldSelector,
  };
  const path = await kube.pathOf(collection, signal);
  const { body } = await kube.transport.open(
    { path, query, accept, silenceMs: 1000 * (seconds + GRACE_S) },
    signal,
  );

  for await (const text of linesOf(body)) {
    const line = Line.parse(parseJson(text));
    if (line.type === "ERROR") throw new ApiError(500, line.object);
    yield line;
  }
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
