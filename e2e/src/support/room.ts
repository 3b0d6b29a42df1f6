import { type Kube, type Manifest, refOf } from "@skerry/kube";

/** Makes a Ready node with no kubelet. Admission taints it, and no controller is there to undo that. */
export async function createNode(
  kube: Kube,
  name: string,
  allocatable: Record<string, string>,
  signal: AbortSignal,
) {
  const node = {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels: { "kubernetes.io/hostname": name } },
    status: { capacity: allocatable, allocatable, conditions: [{ type: "Ready", status: "True" }] },
  };
  await kube.create(node, signal);
  return kube.patch(refOf(node), { spec: { taints: null } }, signal);
}

/** A pod of a Deployment in the namespace `default`, bound if a node is given. */
export function podOf(deployment: string, name: string, cpu: string, nodeName?: string): Manifest {
  const owner = {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    name: `${deployment}-5d4f`,
    uid: "1",
    controller: true,
  };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      namespace: "default",
      name,
      labels: { "pod-template-hash": "5d4f" },
      ownerReferences: [owner],
    },
    spec: { nodeName, containers: [{ name: "app", image: "app:1", resources: { requests: { cpu } } }] },
  };
}
