import type { Daemon } from "../processes/table.ts";
import { asAdmin, type Cluster, kubeconfigOf } from "./cluster.ts";
import { commandLine, configFile } from "./command-line.ts";

const HOUSEKEEPING = [
  "clusterrole-aggregation-controller",
  "garbage-collector-controller",
  "namespace-controller",
  "root-ca-certificate-publisher-controller",
  "serviceaccount-controller",
  "serviceaccount-token-controller",
];

const sharedFlags = ({ programs }: Cluster) => ({
  "secure-port": 0,
  "leader-elect": false,
  "kube-api-qps": 500,
  "kube-api-burst": 1000,
  // etcd 3.4 cannot serve a streaming list. The gate came with 1.30.
  ...(programs.apiServerMinor >= 30 && { "feature-gates": "WatchListClient=false" }),
});

// The defaults are 15 s, 30 s and 5 min. A simulated pod needs no time to warm up.
const QUICK_AUTOSCALING = {
  "horizontal-pod-autoscaler-sync-period": "2s",
  "horizontal-pod-autoscaler-initial-readiness-delay": "0s",
  "horizontal-pod-autoscaler-cpu-initialization-period": "0s",
};

// The scheduler can hear that a claim is bound before its cache does, and then leaves the pod until its next sweep:
// https://github.com/kubernetes/kubernetes/issues/93552. Sweeps are 30 s apart, and by default take a pod after 5 min.
const QUICK_SWEEP = { "pod-max-in-unschedulable-pods-duration": "1s" };

export function configureControllerManager(cluster: Cluster): Daemon {
  const { name, layout, credentials } = cluster;
  const argv = commandLine(cluster.programs.controllerManager, {
    ...sharedFlags(cluster),
    ...QUICK_AUTOSCALING,
    kubeconfig: configFile(cluster, "controllers.kubeconfig", kubeconfigOf([cluster], "controllerManager")),
    controllers: cluster.controllers === "workloads" ? "*" : HOUSEKEEPING.join(","),
    "service-account-private-key-file": configFile(
      cluster,
      "service-account.key",
      credentials.serviceAccountKey,
    ),
    "root-ca-file": configFile(cluster, "ca.crt", credentials.authority.cert),
    ...(cluster.hasRealNodes && {
      "cluster-signing-cert-file": configFile(cluster, "ca.crt", credentials.authority.cert),
      "cluster-signing-key-file": configFile(cluster, "ca.key", credentials.authority.key),
    }),
    // It creates this folder, by default under /usr.
    "flex-volume-plugin-dir": layout.config(name, "volume-plugins"),
  });

  const path = "/api/v1/namespaces/default/serviceaccounts/default";
  return {
    name: `${name}.controller-manager`,
    argv,
    probe: (signal) => asAdmin(cluster, (kube) => kube.transport.request({ path }, signal)),
  };
}

export function configureScheduler(cluster: Cluster): Daemon {
  const kubeconfig = configFile(cluster, "scheduler.kubeconfig", kubeconfigOf([cluster], "scheduler"));
  const argv = commandLine(cluster.programs.scheduler, {
    ...sharedFlags(cluster),
    // The flag is deprecated, so a later scheduler may refuse it.
    ...(cluster.programs.apiServerMinor <= 34 && QUICK_SWEEP),
    kubeconfig,
  });
  return { name: `${cluster.name}.scheduler`, argv };
}
