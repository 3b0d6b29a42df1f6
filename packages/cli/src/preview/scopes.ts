import { definitions, isCrd } from "@skerry/api";
import { groupKindOf, type Kind, type Manifest, type Resource, valueAt } from "@skerry/kube";

const CLUSTER_SCOPED = new Set([
  "Namespace",
  "Node",
  "PersistentVolume",
  "APIService.apiregistration.k8s.io",
  "CustomResourceDefinition.apiextensions.k8s.io",
  "DeviceClass.resource.k8s.io",
  "IngressClass.networking.k8s.io",
  "PriorityClass.scheduling.k8s.io",
  "RuntimeClass.node.k8s.io",
  ...["ClusterRole", "ClusterRoleBinding"].map((kind) => `${kind}.rbac.authorization.k8s.io`),
  ...["CSIDriver", "StorageClass", "VolumeAttributesClass"].map((kind) => `${kind}.storage.k8s.io`),
  ...["FlowSchema", "PriorityLevelConfiguration"].map((kind) => `${kind}.flowcontrol.apiserver.k8s.io`),
  ...["Mutating", "Validating"].flatMap((sort) =>
    ["WebhookConfiguration", "AdmissionPolicy", "AdmissionPolicyBinding"].map(
      (kind) => `${sort}${kind}.admissionregistration.k8s.io`,
    ),
  ),
  ...definitions.filter(({ namespaced }) => !namespaced).map(groupKindOf),
]);

/** Whether a kind is namespaced: by the hub's word, by a CRD among the files, or by what is built in. */
export function scopesOf(
  served: readonly Resource[],
  manifests: readonly Manifest[],
): (kind: Kind) => boolean {
  const known = new Map([
    ...manifests.filter(isCrd).map(({ spec }) => {
      const groupKind = `${String(valueAt(spec, "names", "kind"))}.${String(valueAt(spec, "group"))}`;
      return [groupKind, valueAt(spec, "scope") !== "Cluster"] as const;
    }),
    ...served.map((resource) => [groupKindOf(resource), resource.namespaced] as const),
  ]);
  return (kind) => known.get(groupKindOf(kind)) ?? !CLUSTER_SCOPED.has(groupKindOf(kind));
}
