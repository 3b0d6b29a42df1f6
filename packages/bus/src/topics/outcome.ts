import { Version } from "@skerry/api";
import * as z from "zod";
import { memberTopic } from "../topic.ts";

const answer = z.object({
  /** That of the desired record which it answers. */
  digest: z.string(),
  /** The last run that was started in the member. */
  run: z.string().optional(),
  /** The copy as it was last written, and announced. What a crash kept from being announced shows against it. */
  written: z.object({ uid: z.string(), digest: z.string(), revision: z.string() }).optional(),
  /** The copy's count as last applied, where an override or an autoscaler has made it other than the share. */
  replicas: z.int().optional(),
});

const Outcome = z.discriminatedUnion("state", [
  /**
   * The fingerprint is that of the copy as the member accepted it, its webhooks' changes included.
   * There is none where the member's own namespace stands in for a copy.
   */
  answer.extend({
    state: z.literal("Applied"),
    fingerprint: z.string().optional(),
    /** The copy's `owned` as it was accepted. */
    owned: z.string().optional(),
    /** An autoscaler in the member owns the count. */
    autoscaled: z.boolean().optional(),
    message: z.string().optional(),
  }),
  /** `owned` is the copy's from before the suspension, and `drift` what has become of it since. */
  answer.extend({
    state: z.literal("Suspended"),
    owned: z.string().optional(),
    drift: z.string().optional(),
  }),
  /** It has run, and the member has deleted it. */
  answer.extend({ state: z.literal("Gone") }),
  /** The copy is gone, released, or was never ours. */
  answer.extend({ state: z.literal("Removed") }),
  /** Waiting is expected to end by itself. Held: it lacks a dependency. Conflict: the object there is somebody else's. */
  answer.extend({ state: z.enum(["Waiting", "Held", "Refused", "Conflict"]), message: z.string() }),
  /** The copy is newer than what was sent, so either the bus or the hub has gone back in time. */
  answer.extend({ state: z.literal("Ahead"), version: Version }),
]);
export type Outcome = z.infer<typeof Outcome>;

/** From sync, under the object's key, for as long as something is desired of the object. */
export const outcomes = memberTopic("from", "outcome.v1", Outcome);
