import type { PodNeeds } from "@skerry/interpret";
import { type Amounts, valueAt } from "@skerry/kube";
import { type NodeTest, nodeTestOf } from "./node-test.ts";

/** One replica, in the form that room is measured in. */
export interface Pod {
  /** Two pods with the same one take the same room. */
  readonly id: string;
  readonly namespace: string;
  readonly requests: readonly { readonly resource: string; readonly amount: number }[];
  /** By the names that a quota gives them. */
  readonly charges: Amounts;
  readonly nodes: NodeTest;
  readonly scopes: {
    readonly BestEffort: boolean;
    readonly Terminating: boolean;
    readonly PriorityClass: string | undefined;
  };
}

export function podOf(needs: PodNeeds, spec: unknown, namespace: string): Pod {
  const { requests, limits, where, digest } = needs;
  const priorityClass = valueAt(spec, "priorityClassName");
  const scopes = {
    BestEffort: !requests["cpu"] && !requests["memory"] && !limits["cpu"] && !limits["memory"],
    Terminating: valueAt(spec, "activeDeadlineSeconds") !== undefined,
    PriorityClass: typeof priorityClass === "string" && priorityClass ? priorityClass : undefined,
  };
  const prefixed = (prefix: string, amounts: Amounts) =>
    Object.entries(amounts).map(([resource, amount]) => [`${prefix}.${resource}`, amount] as const);
  return {
    id: `${namespace} ${digest} ${Object.values(scopes).join()}`,
    namespace,
    requests: Object.entries(requests)
      .filter(([, amount]) => amount > 0)
      .map(([resource, amount]) => ({ resource, amount })),
    charges: Object.fromEntries([
      ["pods", 1],
      ...prefixed("requests", requests),
      ...prefixed("limits", limits),
    ]),
    nodes: nodeTestOf(where),
    scopes,
  };
}
