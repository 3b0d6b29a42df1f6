/** What a plug-in is told, in the shapes of KubeAdmiral's `schedulerwebhook/v1alpha1`. */
import { type Cluster, conditionOf, isSecret, LAST_APPLIED } from "@skerry/api";
import type { Unit } from "@skerry/decide";
import { groupOf, quantitiesOf, without } from "@skerry/kube";

export function schedulingUnitOf({ source, rules, replicas, requests, current }: Unit) {
  const { namespace, name, labels, annotations } = source.metadata;
  const { matchLabels, matchExpressions = [] } = rules.clusterSelector ?? {};
  const divides = rules.mode === "Divide" && replicas !== undefined;
  return {
    apiVersion: source.apiVersion,
    kind: source.kind,
    resource: pluralOf(source.kind),
    namespace,
    name,
    labels,
    // Other tools keep copies of a Secret's data in its annotations.
    annotations: isSecret(source) ? {} : without(annotations, LAST_APPLIED),
    schedulingMode: divides ? "Divide" : "Duplicate",
    desiredReplicas: replicas,
    resourceRequest: without(quantitiesOf(requests), "pods"),
    currentClusters: current.map((share) => share.name),
    currentReplicaDistribution: divides
      ? Object.fromEntries(current.map((share) => [share.name, share.replicas ?? 0]))
      : undefined,
    clusterSelector: matchLabels,
    clusterAffinity: matchExpressions.length > 0 ? [{ matchExpressions }] : undefined,
    tolerations: rules.tolerations,
    maxClusters: rules.maxClusters,
    placements: rules.clusters?.map(({ name: cluster, ...preferences }) => ({ cluster, preferences })),
  };
}

/** Fields are picked one by one, so that nothing about reaching the member can slip in. */
export function federatedClusterOf({ metadata, spec, status }: Cluster) {
  const { name, uid, creationTimestamp, labels, annotations } = metadata;
  const { allocatable, available, nodes } = status?.resources ?? {};
  return {
    apiVersion: "core.kubeadmiral.io/v1alpha1",
    kind: "FederatedCluster",
    metadata: { name, uid, creationTimestamp, labels, annotations: without(annotations, LAST_APPLIED) },
    spec: { apiEndpoint: "", useServiceAccount: false, secretRef: { name: "" }, taints: spec.taints },
    status: {
      conditions: conditionsOf(status?.conditions ?? []),
      resources: {
        schedulableNodes: nodes?.reduce((total, { count }) => total + count, 0),
        allocatable,
        available,
      },
      apiResourceTypes: status?.apis?.flatMap(({ apiVersion, kinds }) =>
        kinds.map((kind) => ({
          group: groupOf(apiVersion) || undefined,
          version: apiVersion.slice(apiVersion.indexOf("/") + 1),
          kind,
          pluralName: pluralOf(kind),
        })),
      ),
    },
  };
}

/** KubeAdmiral offers only clusters that are Joined, and a plug-in may check. Here every Cluster has joined. */
function conditionsOf(conditions: NonNullable<NonNullable<Cluster["status"]>["conditions"]>) {
  const joined = { type: "Joined", status: "True", reason: "Joined", message: "", lastTransitionTime: null };
  const all = conditionOf(conditions, "Joined") ? conditions : [joined, ...conditions];
  return all.map(({ type, status, reason, message, lastTransitionTime }) => ({
    type,
    status,
    reason,
    message,
    lastTransitionTime,
    lastProbeTime: lastTransitionTime,
  }));
}

/** The scheduler knows kinds and not resources. This is right for built-in kinds, and for most others. */
function pluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (singular.endsWith("endpoints")) return singular;
  if (/(s|x|ch|sh)$/.test(singular)) return `${singular}es`;
  return /[^aeiou]y$/.test(singular) ? `${singular.slice(0, -1)}ies` : `${singular}s`;
}
