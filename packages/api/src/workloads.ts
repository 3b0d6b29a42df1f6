/** The built-in kinds that run pods. */
import { groupKindOf, isRecord, type Kind, type Manifest, valueAt } from "@skerry/kube";

const TEMPLATE = ["spec", "template", "spec"];

const POD_SPEC_PATHS = new Map([
  ["Deployment.apps", TEMPLATE],
  ["ReplicaSet.apps", TEMPLATE],
  ["ReplicationController", TEMPLATE],
  ["StatefulSet.apps", TEMPLATE],
  ["DaemonSet.apps", TEMPLATE],
  ["Job.batch", TEMPLATE],
  ["CronJob.batch", ["spec", "jobTemplate", ...TEMPLATE]],
  ["Pod", ["spec"]],
]);

const REPLICATED = new Set([
  "Deployment.apps",
  "ReplicaSet.apps",
  "ReplicationController",
  "StatefulSet.apps",
]);

export const isWorkload = (kind: Kind): boolean => POD_SPEC_PATHS.has(groupKindOf(kind));
export const isDeployment = (kind: Kind): boolean => groupKindOf(kind) === "Deployment.apps";
export const isJob = (kind: Kind): boolean => groupKindOf(kind) === "Job.batch";

/** Its replicas have identities, which two parts of it must not share. */
export const hasOrdinals = (kind: Kind): boolean => groupKindOf(kind) === "StatefulSet.apps";

export const podSpecPathOf = (kind: Kind): readonly string[] | undefined =>
  POD_SPEC_PATHS.get(groupKindOf(kind));

export function podSpecOf(object: Manifest): Record<string, unknown> | undefined {
  const path = podSpecPathOf(object);
  const spec = path && valueAt(object, ...path);
  return isRecord(spec) ? spec : undefined;
}

/** Undefined for a kind that has no replicas. */
export function replicasOf(object: Manifest): number | undefined {
  if (!REPLICATED.has(groupKindOf(object))) return undefined;
  const replicas = valueAt(object, "spec", "replicas");
  return typeof replicas === "number" ? replicas : 1;
}

/** Its pods have volumes that outlive them, and that do not follow it to another member. */
export function usesClaims(object: Manifest): boolean {
  const templates = valueAt(object, "spec", "volumeClaimTemplates");
  const volumes = podSpecOf(object)?.["volumes"];
  return (
    (hasOrdinals(object) && Array.isArray(templates) && templates.length > 0) ||
    (Array.isArray(volumes) && volumes.some((volume) => valueAt(volume, "persistentVolumeClaim")))
  );
}
