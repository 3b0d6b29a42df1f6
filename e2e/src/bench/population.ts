/** Nodes and pods of the size and variety that a real cluster has. */
import { createHash } from "node:crypto";
import { type Kube, refOf } from "@skerry/kube";
import { allOf } from "@skerry/runtime";
import { createNode } from "../support/room.ts";

export const PODS_ON_A_NODE = 100;
const REPLICAS = 20;
const CLIENTS = 16;
const STARTED = "2026-01-01T00:00:00Z";

const hashOf = (text: string) => createHash("sha256").update(text).digest("hex");
const nodeName = (index: number) => `ip-10-0-${index >> 8}-${index % 256}.eu-west-1.compute.internal`;

export async function inParallel(count: number, work: (index: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const client = async () => {
    while (next < count) await work(next++);
  };
  await allOf(Array.from({ length: CLIENTS }, client));
}

export const addNode = (kube: Kube, index: number, signal: AbortSignal) =>
  createNode(kube, nodeName(index), { cpu: "64", memory: "256Gi", pods: "110" }, signal);

/** A Deployment's running pod, with a proxy beside it. No two Deployments ask for the same. */
export async function addPod(kube: Kube, index: number, nodes: number, signal: AbortSignal): Promise<void> {
  const workload = Math.floor(index / REPLICAS);
  const app = `service-${workload}`;
  const hash = hashOf(app).slice(0, 10);
  const containers = [
    container("app", {
      cpu: `${100 + (workload % 50) * 10}m`,
      memory: `${128 + Math.floor(workload / 50)}Mi`,
    }),
    container("proxy", { cpu: "50m", memory: "64Mi" }),
  ];
  const owner = {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    name: `${app}-${hash}`,
    uid: hash,
    controller: true,
  };
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      namespace: "default",
      name: `${owner.name}-${index}`,
      labels: { "app.kubernetes.io/name": app, "pod-template-hash": hash },
      annotations: { "checksum/config": hashOf(hash) },
      ownerReferences: [owner],
    },
    spec: {
      nodeName: nodeName(index % nodes),
      containers,
      volumes: [{ name: "config", configMap: { name: app } }],
    },
  };
  const status = {
    phase: "Running",
    podIP: `10.${128 + (index >> 16)}.${(index >> 8) % 256}.${index % 256}`,
    startTime: STARTED,
    conditions: ["PodScheduled", "Initialized", "ContainersReady", "Ready"].map((type) => ({
      type,
      status: "True",
      lastTransitionTime: STARTED,
    })),
    containerStatuses: containers.map(({ name, image, resources }) => ({
      name,
      image,
      imageID: `${image}@sha256:${hashOf(image)}`,
      containerID: `containerd://${hashOf(`${index} ${name}`)}`,
      ready: true,
      restartCount: 0,
      state: { running: { startedAt: STARTED } },
      resources,
      allocatedResources: resources.requests,
    })),
  };
  await kube.create(pod, signal);
  await kube.patch(refOf(pod), { status }, signal, "status");
}

const container = (name: string, requests: { cpu: string; memory: string }) => ({
  name,
  image: `registry.example.com/shop/${name}:1.42.0`,
  env: ["LOG_LEVEL", "REGION", "DATABASE_HOST"].map((variable) => ({
    name: variable,
    value: variable.toLowerCase(),
  })),
  resources: { requests, limits: { memory: requests.memory } },
  readinessProbe: { httpGet: { path: "/ready", port: 8080 } },
  volumeMounts: [{ name: "config", mountPath: "/etc/config" }],
});
