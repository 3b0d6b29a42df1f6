import { LOAD_PREFIX, type LoadSetting } from "@skerry/lab";
import type { Manifest } from "@skerry/kube";
import { namespace } from "./manifests.ts";
import type { Site } from "./site.ts";

/** Sets what a workload's pods use in one member, which must have the namespace already. */
export async function setLoad(member: Site, { metadata }: Manifest, load: LoadSetting): Promise<void> {
  const annotations = { [LOAD_PREFIX + metadata.name]: JSON.stringify(load) };
  await member.patch(namespace(metadata.namespace ?? "default"), { metadata: { annotations } });
}

/** An HPA that keeps CPU at half of what the pods request, and does not wait to scale down. */
export function autoscalerOf({ apiVersion, kind, metadata }: Manifest, spec: object = {}): Manifest {
  const target = { type: "Utilization", averageUtilization: 50 };
  return {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: { namespace: metadata.namespace, name: metadata.name },
    spec: {
      scaleTargetRef: { apiVersion, kind, name: metadata.name },
      maxReplicas: 20,
      metrics: [{ type: "Resource", resource: { name: "cpu", target } }],
      behavior: { scaleDown: { stabilizationWindowSeconds: 0 } },
      ...spec,
    },
  };
}
