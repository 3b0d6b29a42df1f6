/** What the services need to know about built-in kinds. */
import { digestOf, groupKindOf, keyOf, type Kind, type KubeObject, type Ref, valueAt } from "@skerry/kube";

const REPLICATED = new Set([
  "Deployment.apps",
  "ReplicaSet.apps",
  "ReplicationController",
  "StatefulSet.apps",
]);

const CRD = "CustomResourceDefinition.apiextensions.k8s.io";

const HOLDS_DATA = new Set(["Namespace", "PersistentVolumeClaim", "PersistentVolume", CRD]);

export const isSecret = (kind: Kind): boolean => groupKindOf(kind) === "Secret";
export const isNamespace = (kind: Kind): boolean => groupKindOf(kind) === "Namespace";
export const isCrd = (kind: Kind): boolean => groupKindOf(kind) === CRD;
export const isDeployment = (kind: Kind): boolean => groupKindOf(kind) === "Deployment.apps";

/** Deleting it would take data with it, so no move ever does. */
export const holdsData = (object: KubeObject): boolean =>
  HOLDS_DATA.has(groupKindOf(object)) ||
  valueAt(object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") === "Delete";

/** Its replicas have identities, so two parts of it would each believe that they are the whole. */
export const hasOrdinals = (kind: Kind): boolean => groupKindOf(kind) === "StatefulSet.apps";

export const namespaceRef = (name: string): Ref => ({ apiVersion: "v1", kind: "Namespace", name });
export const namespaceKey = (name: string): string => keyOf(namespaceRef(name));

/** Undefined for a kind that has no replicas. */
export function replicasOf(object: KubeObject): number | undefined {
  if (!REPLICATED.has(groupKindOf(object))) return undefined;
  const replicas = valueAt(object, "spec", "replicas");
  return typeof replicas === "number" ? replicas : 1;
}

/**
 * A hash of all that the scheduler reads in an object. The dispatcher waits while the Placement's
 * differs, so an edit never arrives with shares that were decided for its predecessor.
 */
export const schedulingInputsOf = (object: KubeObject): string =>
  digestOf({ labels: object.metadata.labels ?? {}, replicas: replicasOf(object) });

/** Changes with every edit of an object, and not when Skerry writes its status. */
export function editionOf(object: KubeObject): string {
  const { uid, generation, resourceVersion } = object.metadata;
  return `${uid} ${isDeployment(object) ? `${generation} ${schedulingInputsOf(object)}` : resourceVersion}`;
}
