import { groupKindOf, keyOf, listAt, type Manifest, refOf, valueAt } from "@skerry/kube";

/** What others cannot be made without. The Hub is early so that the services stand still from the start. */
const FIRST = [
  "CustomResourceDefinition.apiextensions.k8s.io",
  "Hub.skerry.dev",
  "Namespace",
  "PriorityClass.scheduling.k8s.io",
  "RuntimeClass.node.k8s.io",
  "ServiceAccount",
];

/** What would change or refuse objects that are older than itself. */
const LAST = ["LimitRange", "ResourceQuota", "StorageClass.storage.k8s.io", "IngressClass.networking.k8s.io"];

/** Any order restores a hub. This one takes the fewest passes, and keeps two backups easy to compare. */
export function inRestoreOrder(manifests: readonly Manifest[]): Manifest[] {
  return manifests
    .map((manifest) => ({ manifest, rank: rankOf(manifest), key: keyOf(refOf(manifest)) }))
    .sort((a, b) => a.rank - b.rank || (a.key < b.key ? -1 : 1))
    .map(({ manifest }) => manifest);
}

function rankOf(manifest: Manifest): number {
  const groupKind = groupKindOf(manifest);
  if (FIRST.includes(groupKind)) return FIRST.indexOf(groupKind) - FIRST.length;
  if (LAST.includes(groupKind) || groupKind.endsWith(".admissionregistration.k8s.io")) return 2;
  return groupKind === "Service" && choosesNumbers(manifest) ? 0 : 1;
}

/** Such a Service goes ahead of the others, one of which might be allocated its port or address. */
const choosesNumbers = (service: Manifest) =>
  ["clusterIP", "healthCheckNodePort"].some((field) => valueAt(service, "spec", field)) ||
  listAt(service, "spec", "ports").some((port) => valueAt(port, "nodePort"));
