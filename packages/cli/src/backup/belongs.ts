import { isBuiltIn, isMadeByWorkloadController, isNamespace, SYSTEM_NAMESPACE, travels } from "@skerry/api";
import { groupKindOf, keyOf, type KubeObject, listAt, refOf, valueAt, without } from "@skerry/kube";
import { roles } from "../hub-setup/roles.ts";

const CLUSTER_MANAGERS = new Set<unknown>(["kube-apiserver", "kube-controller-manager", "kubeadm"]);
const INSTALLED_ROLES = new Set(roles.map((role) => keyOf(refOf(role))));

/** Whether anybody would miss it in a new hub, which makes much for itself. */
export function belongsInBackup(object: KubeObject): boolean {
  if (travels(object)) return true;
  if (isMadeByWorkloadController(object)) return false;
  if (!isBuiltIn(object)) return !isMadeByCluster(object);

  const { name, labels, annotations } = object.metadata;
  switch (groupKindOf(object)) {
    // With Skerry's CRDs and namespace, a backup is accepted even before `skerry init`.
    case "CustomResourceDefinition.apiextensions.k8s.io":
      return true;
    case "Namespace":
    case "ServiceAccount": {
      const fields = without(object, "apiVersion", "kind", "metadata", "spec", "status", "secrets");
      const added = { ...fields, ...without(labels, "kubernetes.io/metadata.name"), ...annotations };
      return (isNamespace(object) && name === SYSTEM_NAMESPACE) || Object.keys(added).length > 0;
    }
    // The services' roles are kept, since without them nothing would notice that the hub was restored.
    case "ClusterRole.rbac.authorization.k8s.io":
    case "ClusterRoleBinding.rbac.authorization.k8s.io":
      return name.startsWith("skerry:") && !INSTALLED_ROLES.has(keyOf(refOf(object)));
    default:
      return false;
  }
}

/** The system namespaces hold both the cluster's own objects and its administrators'. */
function isMadeByCluster({ metadata }: KubeObject): boolean {
  const managers = listAt(metadata, "managedFields").map((entry) => valueAt(entry, "manager"));
  return (
    metadata.labels?.["kubernetes.io/bootstrapping"] === "rbac-defaults" ||
    (managers.length > 0 && managers.every((manager) => CLUSTER_MANAGERS.has(manager)))
  );
}
