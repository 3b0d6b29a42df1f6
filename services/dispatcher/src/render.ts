import { HUB_LABEL, LAST_APPLIED, MARK_ANNOTATIONS, POLICY_LABEL } from "@skerry/api";
import { isRecord, type KubeObject, type Manifest, without } from "@skerry/kube";
import { withoutHubFields } from "./hub-only.ts";

/** Present when a Deployment was exported from a cluster that ran it. Each member counts for itself. */
const REVISION = "deployment.kubernetes.io/revision";

/** What one member is sent. It holds nothing that a restore of the hub would change. */
export function render(source: KubeObject, replicas: number | undefined): Manifest {
  const { apiVersion, kind, metadata, spec } = source;
  const manifest = {
    ...without(source, "status"),
    apiVersion,
    kind,
    metadata: {
      name: metadata.name,
      namespace: metadata.namespace,
      labels: without(metadata.labels, POLICY_LABEL, HUB_LABEL),
      annotations: without(metadata.annotations, LAST_APPLIED, REVISION, ...MARK_ANNOTATIONS),
    },
    ...(replicas !== undefined && isRecord(spec) && { spec: { ...spec, replicas } }),
  };
  return withoutHubFields(manifest, metadata["managedFields"]);
}
