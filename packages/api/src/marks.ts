/**
 * The marks that make an object in a member one of our copies. They name the hub's identity and the
 * source, never a UID, so they hold after a restore of the hub and tell two hubs apart.
 */
import { keyOf, type Manifest, refOf } from "@skerry/kube";
import * as z from "zod";
import { GROUP } from "./names.ts";
import { Version } from "./version.ts";

/** What the watcher selects by. Not proof of ownership: controllers pass labels on to what they make. */
export const HUB_LABEL = `${GROUP}/hub`;

const SOURCE = `${GROUP}/source`;
const VERSION = `${GROUP}/version`;
const DIGEST = `${GROUP}/digest`;
const ADOPTED = `${GROUP}/adopted`;

export const MARK_ANNOTATIONS = [SOURCE, VERSION, DIGEST, ADOPTED] as const;

export const Marks = z.object({
  hub: z.string(),
  /** The version at which the content last changed. */
  version: Version,
  /** Of the content that was sent. */
  digest: z.string(),
  /** It was there before Skerry, which therefore never deletes it. */
  adopted: z.boolean(),
});
export type Marks = z.infer<typeof Marks>;

export function withMarks(manifest: Manifest, { hub, version, digest, adopted }: Marks): Manifest {
  const { metadata } = manifest;
  const annotations = {
    ...metadata.annotations,
    [SOURCE]: `${hub}/${keyOf(refOf(manifest))}`,
    [VERSION]: version,
    [DIGEST]: digest,
    ...(adopted && { [ADOPTED]: "true" }),
  };
  return {
    ...manifest,
    metadata: { ...metadata, labels: { ...metadata.labels, [HUB_LABEL]: hub }, annotations },
  };
}

/** Marks count only on the object that they name: a ReplicaSet inherits its Deployment's. */
export function marksOf(object: Manifest): Marks | undefined {
  const annotations = object.metadata.annotations ?? {};
  const [hub = ""] = annotations[SOURCE]?.split("/", 1) ?? [];
  if (annotations[SOURCE] !== `${hub}/${keyOf(refOf(object))}`) return undefined;
  return {
    hub,
    version: Version.safeParse(annotations[VERSION]).data ?? "0.0",
    digest: annotations[DIGEST] ?? "",
    adopted: annotations[ADOPTED] === "true",
  };
}

/** A merge patch of the metadata that takes every mark off. */
export const UNMARK = {
  labels: { [HUB_LABEL]: null },
  annotations: Object.fromEntries(MARK_ANNOTATIONS.map((key) => [key, null])),
};
