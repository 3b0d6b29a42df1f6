import type { PlacementSpec, Policy } from "@skerry/api";
import type { KubeObject } from "@skerry/kube";
import { bind } from "./bind.ts";

export interface Placed {
  readonly source: KubeObject | undefined;
  readonly spec: PlacementSpec | undefined;
}

/** Configuration leaves a member last: when no workload of its namespace and policy has a copy there. */
export function isNeededBy(
  workloads: Iterable<Placed>,
  member: string,
  policy: Policy,
  policies: readonly Policy[],
): boolean {
  for (const { source, spec } of workloads) {
    if (!source || !spec?.clusters.some(({ name }) => name === member)) continue;
    const binding = bind(source, policies);
    if (binding.kind === "bound" && binding.policy === policy) return true;
  }
  return false;
}
