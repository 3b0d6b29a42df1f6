/** Whether an object has changed, for each of those who ask. Writing its status is no change. */
import {
  type Cluster,
  isDeployment,
  isSecret,
  isTiedTo,
  LAST_APPLIED,
  type Placement,
  type PlacementSpec,
} from "@skerry/api";
import { digestOf, type KubeObject, memoized, without } from "@skerry/kube";
import type { Reading } from "./reading.ts";

/** The same in a restored hub. A Secret's content is not to be had, so its revision stands in. */
export const contentHashOf = memoized((object: KubeObject): string => {
  const { labels = {}, annotations, resourceVersion } = object.metadata;
  if (isSecret(object)) return resourceVersion;
  return digestOf([without(object, "metadata", "status"), labels, without(annotations, LAST_APPLIED)]);
});

/** The scheduler has caught up with the source as it is now. */
export const isDecidedFor = (placement: Placement, { object, inputs, runsOnce }: Reading): boolean =>
  isTiedTo(placement, object) &&
  placement.spec.inputs === inputs &&
  (!runsOnce || placement.spec.run?.uid === object.metadata.uid) &&
  (placement.spec.content === undefined || placement.spec.content === contentHashOf(object));

const overridesHashOf = memoized((overrides: object) => digestOf(overrides));

/** Stands for all that one member's manifest is rendered from, but for its share. */
export function editionOf(
  { object, type, inputs }: Reading,
  { overrides }: Pick<PlacementSpec, "overrides">,
  cluster: Cluster | undefined,
): string {
  const { uid, generation } = object.metadata;
  // A Deployment's generation moves with its annotations too, which spares the commonest kind a hash.
  const content = isDeployment(object) ? `${generation} ${inputs}` : contentHashOf(object);
  const overridden = overrides && digestOf([overridesHashOf(overrides), cluster?.metadata.labels]);
  return [uid, content, type.digest, overridden].filter(Boolean).join(" ");
}
