import * as z from "zod";
import { memberTopic } from "../topic.ts";

export const HEALTH = "health";

/** The record is written this often even when nothing changes, so that silence means something. */
export const HEALTH_PERIOD_MS = 2000;

const Health = z.discriminatedUnion("ready", [
  z.object({ ready: z.literal(true), kubernetesVersion: z.string(), agentVersion: z.string().optional() }),
  z.object({ ready: z.literal(false), reason: z.string(), message: z.string() }),
]);
export type Health = z.infer<typeof Health>;

/** From a member's watcher, under `health`. */
export const health = memberTopic("from", "health.v1", Health);
