import * as z from "zod";
import type { Topic } from "../topic.ts";

/** Far longer than a Placement takes to be written and seen. */
export const CLAIM_MS = 30_000;

const Claim = z.object({
  id: z.string(),
  /** The replica that made it. */
  by: z.string(),
  /** The revision of the object that was decided for. */
  source: z.string(),
  /** That of the Placement which the decision is to replace, if there was one. */
  replaces: z.string().optional(),
  clusters: z.array(z.object({ name: z.string(), replicas: z.int().optional() })),
});
export type Claim = z.infer<typeof Claim>;

/** Among the scheduler's replicas, under the object's key: a decision that takes room, on its way to the hub. */
export const claims: Topic<Claim> = {
  stream: {
    name: "SKERRY_CLAIMS",
    subjects: "skerry.claims.>",
    inbox: "skerry.inbox.hub",
    maxAgeMs: CLAIM_MS,
  },
  prefix: "skerry.claims.room.v1",
  schema: Claim,
};
