import { Kind } from "@skerry/kube";
import * as z from "zod";
import { memberTopic } from "../topic.ts";

const Interest = Kind.extend({
  /** `copies`: what Skerry put there, in summary. `all`: every object of the kind, whole. */
  scope: z.enum(["copies", "all"]),
});
export type Interest = z.infer<typeof Interest>;

/** To a member's watcher, under `desiredKey(asker, groupKind)`: the kinds that it is to watch. */
export const interests = memberTopic("to", "interest.v1", Interest);
