import type { OverrideRule } from "@skerry/api";
import { unlessEmpty } from "@skerry/kube";

/** A choice of members. One that cannot be expressed is undefined, and never widened to all. */
export type Members = Pick<OverrideRule, "clusters" | "clusterSelector">;

export type Requirement = NonNullable<NonNullable<Members["clusterSelector"]>["matchExpressions"]>[number];

export function membersOf(
  names: readonly string[] | undefined,
  labels: Record<string, string> = {},
  requirements: Requirement[] = [],
): Members {
  const matchLabels = Object.keys(labels).length > 0 ? labels : undefined;
  const matchExpressions = unlessEmpty(requirements);
  return {
    clusters: names && [...new Set(names)],
    clusterSelector: matchLabels || matchExpressions ? { matchLabels, matchExpressions } : undefined,
  };
}
