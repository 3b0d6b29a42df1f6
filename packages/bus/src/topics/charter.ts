import * as z from "zod";
import { memberTopic } from "../topic.ts";

export const CHARTER = "charter";

const Charter = z.object({
  hubId: z.string(),
  epoch: z.int(),
  /** The UID of the member's Cluster. */
  joined: z.string(),
  /** False while the hub is taken for a restored one, when nothing may be written to the member. */
  isTrusted: z.boolean(),
});
export type Charter = z.infer<typeof Charter>;

/** From the watcher, under `charter`: all that a pull member's agent must know of the hub. */
export const charters = memberTopic("to", "charter.v1", Charter);
