import { Version } from "@skerry/api";
import { Manifest, Ref } from "@skerry/kube";
import * as z from "zod";
import { memberTopic } from "../topic.ts";

const common = z.object({
  resource: Ref,
  /** The UID of the Cluster that it is meant for. An earlier member of the same name had another. */
  joined: z.string(),
  version: Version,
  /** Of the content, or a removal's id. The outcome repeats it. */
  digest: z.string(),
});

const Apply = common.extend({
  action: z.literal("apply"),
  content: z.union([z.object({ manifest: Manifest }), z.object({ sealed: z.string() })]),
  /** Take over an object of this name that is nobody's copy. */
  adopt: z.boolean(),
  /** What the content was rendered from, so that status can tell whether it is the latest. */
  basis: z.object({ edition: z.string(), replicas: z.int().optional() }),
});
export type Apply = z.infer<typeof Apply>;

const Remove = common.extend({ action: z.enum(["delete", "release"]) });
export type Remove = z.infer<typeof Remove>;

/** Leave the copy as it is. Having no record does the same, without saying why. */
const Hold = common.extend({ action: z.literal("hold"), reason: z.string() });

const Desired = z.discriminatedUnion("action", [Apply, Remove, Hold]);
export type Desired = z.infer<typeof Desired>;

/** To sync, under `desiredKey`. An object has one producer. */
export const desired = memberTopic("to", "desired.v1", Desired);

export const DISPATCHER = "dispatcher";

export const desiredKey = (producer: string, key: string): string => `${producer}/${key}`;

export function splitDesiredKey(key: string): { producer: string; key: string } {
  const slash = key.indexOf("/");
  return { producer: key.slice(0, slash), key: key.slice(slash + 1) };
}
