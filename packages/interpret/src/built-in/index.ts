/** Kubernetes' own kinds. One that is not here has no replicas, pods or health. */
import { listAt, type Manifest, parsePath, valueAt } from "@skerry/kube";
import type { Dependency, Interpreter } from "../interpreter.ts";
import {
  daemonSetHealth,
  deploymentHealth,
  jobHealth,
  podHealth,
  replicaSetHealth,
  statefulSetHealth,
} from "./health.ts";

const TEMPLATE = parsePath(".spec.template.spec");
const REPLICATED = { replicas: parsePath(".spec.replicas"), podSpec: TEMPLATE };

/** Admission and the scheduler fill these in, and then the server refuses to have them changed. */
const POD_RETAINED = [
  "affinity",
  "containers[*].resources",
  "dnsConfig",
  "imagePullSecrets",
  "initContainers[*].resources",
  "nodeSelector",
  "schedulerName",
  "schedulingGates",
  "tolerations",
].map((field) => parsePath(`.spec.${field}`));

const secretsOfAccount = (account: Manifest): Dependency[] =>
  [...listAt(account, "imagePullSecrets"), ...listAt(account, "secrets")]
    .map((entry) => valueAt(entry, "name"))
    .filter((name) => typeof name === "string")
    .map((name) => ({ groupKind: "Secret", name, optional: true }));

export const BUILT_IN: ReadonlyMap<string, Interpreter> = new Map<string, Interpreter>([
  ["Deployment.apps", { ...REPLICATED, healthOf: deploymentHealth }],
  ["StatefulSet.apps", { ...REPLICATED, healthOf: statefulSetHealth }],
  ["ReplicaSet.apps", { ...REPLICATED, healthOf: replicaSetHealth }],
  ["ReplicationController", { ...REPLICATED, healthOf: replicaSetHealth }],
  ["DaemonSet.apps", { podSpec: TEMPLATE, healthOf: daemonSetHealth }],
  ["Job.batch", { podSpec: TEMPLATE, runsOnce: () => true, healthOf: jobHealth }],
  ["CronJob.batch", { podSpec: ["spec", "jobTemplate", ...TEMPLATE] }],
  [
    "Pod",
    {
      podSpec: ["spec"],
      retained: POD_RETAINED,
      runsOnce: ({ spec }) => (valueAt(spec, "restartPolicy") ?? "Always") !== "Always",
      healthOf: podHealth,
    },
  ],
  ["ServiceAccount", { dependenciesOf: secretsOfAccount }],
  ["PersistentVolume", { retained: [parsePath(".spec.claimRef")] }],
]);
