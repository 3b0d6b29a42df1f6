import { bind, type Cluster, type PlacementSpec, type Policy, targetOf } from "@skerry/api";
import { type KubeObject, matchesLabels } from "@skerry/kube";

export interface Placed {
  readonly source: KubeObject | undefined;
  readonly spec: PlacementSpec | undefined;
  /** Those that could bind it. */
  readonly policies: readonly Policy[];
}

/**
 * Configuration leaves a member last. It waits for the workloads there that share its policy, and for any
 * other that is on its way out, held or frozen. That includes one whose turn to be decided has not come yet.
 */
export function isNeededBy(workloads: Iterable<Placed>, { metadata }: Cluster, policy: Policy): boolean {
  const isIt = ({ name }: { name: string }) => name === metadata.name;
  for (const { source, spec, policies } of workloads) {
    if (!source || !spec?.clusters.some(isIt)) continue;
    if (spec.held || spec.frozen || !targetOf(spec).some(isIt)) return true;

    const binding = bind(source, policies);
    if (binding.kind !== "bound") return true;
    const { clusters, clusterSelector } = binding.policy.spec;
    const isAllowed = (clusters?.some(isIt) ?? true) && matchesLabels(clusterSelector, metadata.labels);
    if (binding.policy === policy || !isAllowed) return true;
  }
  return false;
}
