import {
  groupKindOf,
  isRecord,
  type KubeObject,
  listAt,
  type Manifest,
  valueAt,
  without,
} from "@skerry/kube";
import { withoutHubFields } from "@skerry/render";

/**
 * An object as another hub accepts it, and renders it to the same copy. What this hub allocated is
 * left out: given to the next one, it would pass for the user's choice.
 */
export function portable(object: KubeObject, { keepStatus = false } = {}): Manifest {
  const { apiVersion, kind } = object;
  // An owner reference holds a UID, and the garbage collector deletes whatever names one that is gone.
  const { name, namespace, labels, annotations, finalizers } = object.metadata;
  const manifest = {
    apiVersion,
    kind,
    metadata: { name, namespace, labels, annotations, finalizers },
    ...without(object, "apiVersion", "kind", "metadata", ...(keepStatus ? [] : ["status"])),
  };
  const kept = keptOnHub(object);
  if (!kept) return manifest;

  const bare = withoutHubFields(manifest, object.metadata["managedFields"]);
  const { spec } = bare;
  if (!isRecord(spec)) return bare;
  const written = Object.fromEntries(kept.map((field) => [field, valueAt(object, "spec", field)]));
  return { ...bare, spec: { ...spec, ...written } };
}

/** For a kind that the hub adds to: the fields of its spec that stay as they are, though no member is sent them. */
function keptOnHub(object: KubeObject): string[] | undefined {
  switch (groupKindOf(object)) {
    case "Service":
      return ["clusterIP", "clusterIPs"].filter((field) =>
        listAt(object.metadata, "managedFields").some((entry) =>
          valueAt(entry, "fieldsV1", "f:spec", `f:${field}`),
        ),
      );
    case "Pod":
      return ["tolerations"];
    case "Job.batch":
    case "PersistentVolumeClaim":
    case "Namespace":
    case "ClusterRole.rbac.authorization.k8s.io":
    case "Secret":
      return [];
    default:
      return undefined;
  }
}
