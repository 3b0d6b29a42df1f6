import { Version } from "@skerry/api";
import * as z from "zod";
import { memberTopic } from "../topic.ts";

/** Repeats the digest of the desired record that it answers. */
const answer = z.object({ digest: z.string() });

const Outcome = z.discriminatedUnion("state", [
  /**
   * The fingerprint is that of the copy as the member accepted it, its webhooks' changes included.
   * There is none where the member's own namespace stands in for a copy.
   */
  answer.extend({
    state: z.literal("Applied"),
    fingerprint: z.string().optional(),
    message: z.string().optional(),
  }),
  /** The copy is gone, released, or was never ours. */
  answer.extend({ state: z.literal("Removed") }),
  /** Waiting is expected to end by itself. Conflict: the object there is somebody else's. */
  answer.extend({ state: z.enum(["Waiting", "Refused", "Conflict"]), message: z.string() }),
  /** The copy is newer than what was sent, so either the bus or the hub has gone back in time. */
  answer.extend({ state: z.literal("Ahead"), version: Version }),
]);
export type Outcome = z.infer<typeof Outcome>;

/** From sync, under the object's key, for as long as something is desired of the object. */
export const outcomes = memberTopic("from", "outcome.v1", Outcome);
