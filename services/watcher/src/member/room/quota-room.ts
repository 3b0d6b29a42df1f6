import { QuotaRoom } from "@skerry/bus";
import { amountIn, amountsOf, type KubeObject, listAt, valueAt } from "@skerry/kube";

/** Undefined for a quota that limits nothing that pods consume. What is left is negative once overdrawn. */
export function quotaRoomOf(quota: KubeObject): QuotaRoom | undefined {
  const used = amountsOf(valueAt(quota, "status", "used"));
  const left: Record<string, number> = {};
  for (const [given, hard] of Object.entries(amountsOf(valueAt(quota, "spec", "hard")))) {
    const name = podResourceOf(given);
    if (name) left[name] = Math.min(left[name] ?? Infinity, hard - amountIn(used, given));
  }
  if (Object.keys(left).length === 0) return undefined;

  const scopes = [
    ...listAt(quota, "spec", "scopes").map((scopeName) => ({ scopeName, operator: "Exists" })),
    ...listAt(quota, "spec", "scopeSelector", "matchExpressions"),
  ];
  return QuotaRoom.safeParse({ type: "quota", namespace: quota.metadata.namespace, left, scopes }).data;
}

/** A quota may say `cpu` for `requests.cpu`, or both. `requests.storage` is consumed by claims. */
function podResourceOf(name: string): string | undefined {
  if (name === "pods" || name === "count/pods") return "pods";
  if (/^(?:cpu|memory|ephemeral-storage|hugepages-.+)$/.test(name)) return `requests.${name}`;
  return /^(?:requests|limits)\./.test(name) && name !== "requests.storage" ? name : undefined;
}
