import { HUB_LABEL, isJob, LAST_APPLIED, MARK_ANNOTATIONS, POLICY_LABEL } from "@skerry/api";
import { isRecord, type KubeObject, type Manifest, valueAt, without } from "@skerry/kube";
import { withoutHubFields } from "./hub-only.ts";

/** Present when a Deployment was exported from a cluster that ran it. Each member counts for itself. */
const REVISION = "deployment.kubernetes.io/revision";

/** One member's part of a workload. What is absent is as the source has it. */
export interface Part {
  readonly replicas?: number | undefined;
  readonly completions?: number | undefined;
  /** Added to a StatefulSet's own first ordinal. */
  readonly firstOrdinal?: number | undefined;
}

/** What one member is sent. It holds nothing that a restore of the hub would change. */
export function render(source: KubeObject, part: Part): Manifest {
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
    ...(isRecord(spec) && { spec: { ...spec, ...fieldsOf(part, source) } }),
  };
  return withoutHubFields(manifest, metadata["managedFields"]);
}

function fieldsOf({ replicas, completions, firstOrdinal }: Part, source: KubeObject) {
  if (replicas === undefined) return {};
  if (isJob(source)) return { parallelism: replicas, completions };
  if (!firstOrdinal) return { replicas };
  const own = valueAt(source, "spec", "ordinals", "start");
  return { replicas, ordinals: { start: firstOrdinal + (typeof own === "number" ? own : 0) } };
}
