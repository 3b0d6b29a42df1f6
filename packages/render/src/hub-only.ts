/** What the hub's API server and controllers add to built-in kinds, and each member has to add itself. */
import { groupKindOf, isRecord, type Manifest, valueAt, without } from "@skerry/kube";

const JOB_LABELS = ["controller-uid", "batch.kubernetes.io/controller-uid"];

export function withoutHubFields(manifest: Manifest, managedFields: unknown): Manifest {
  const spec = recordAt(manifest, "spec");
  switch (groupKindOf(manifest)) {
    case "Service":
      return { ...manifest, spec: serviceSpec(spec, managedFields) };
    case "Job.batch":
      return job(manifest, spec);
    case "Namespace":
      return { ...manifest, spec: undefined };
    case "ClusterRole.rbac.authorization.k8s.io":
      return manifest["aggregationRule"] ? { ...manifest, rules: undefined } : manifest;
    case "Secret": {
      if (manifest["type"] !== "kubernetes.io/service-account-token") return manifest;
      // The data is a credential for the hub. The member fills in one for itself.
      const annotations = without(manifest.metadata.annotations, "kubernetes.io/service-account.uid");
      return { ...manifest, metadata: { ...manifest.metadata, annotations }, data: undefined };
    }
    default:
      return manifest;
  }
}

function serviceSpec(spec: Record<string, unknown>, managedFields: unknown) {
  // A field that the server allocated belongs to no manager.
  const chosen = (...path: string[]) =>
    Array.isArray(managedFields) &&
    managedFields.some((entry) => valueAt(entry, "fieldsV1", "f:spec", ...path));
  const allocated = ["healthCheckNodePort", "ipFamilies", "ipFamilyPolicy"].filter(
    (name) => !chosen(`f:${name}`),
  );
  const addresses = spec["clusterIP"] === "None" ? [] : ["clusterIP", "clusterIPs"];

  const ports = Array.isArray(spec["ports"])
    ? spec["ports"].filter(isRecord).map((port) => {
        const key = `k:${JSON.stringify({ port: port["port"], protocol: port["protocol"] })}`;
        return chosen("f:ports", key, "f:nodePort") ? port : without(port, "nodePort");
      })
    : undefined;
  return { ...without(spec, ...addresses, ...allocated), ports };
}

/** A member that cleaned up a finished Job would look like drift, and the Job would run again. */
function job(manifest: Manifest, written: Record<string, unknown>): Manifest {
  const spec = without(written, "ttlSecondsAfterFinished");
  if (spec["manualSelector"] === true) return { ...manifest, spec };

  const podMetadata = recordAt(spec, "template", "metadata");
  const labels = without(recordAt(podMetadata, "labels"), ...JOB_LABELS);
  const template = { ...recordAt(spec, "template"), metadata: { ...podMetadata, labels } };
  return {
    ...manifest,
    metadata: { ...manifest.metadata, labels: without(manifest.metadata.labels, ...JOB_LABELS) },
    spec: { ...without(spec, "selector"), template },
  };
}

function recordAt(document: unknown, ...path: string[]): Record<string, unknown> {
  const value = valueAt(document, ...path);
  return isRecord(value) ? value : {};
}
