import type { QuotaRoom } from "@skerry/bus";
import type { Pod } from "./pod.ts";

export type Quota = Pick<QuotaRoom, "namespace" | "left" | "scopes">;

/** How many pods the quotas of its namespace admit, after the others that are promised. */
export function admittedBy(
  quotas: readonly Quota[],
  pod: Pod,
  promised: readonly { pod: Pod; count: number }[],
): number {
  let admitted = Infinity;
  for (const quota of quotas.filter((candidate) => counts(candidate, pod))) {
    const rivals = promised.filter((rival) => counts(quota, rival.pod));
    for (const [name, left] of Object.entries(quota.left)) {
      const charge = pod.charges[name];
      if (!charge) continue;
      const taken = rivals.reduce((sum, rival) => sum + rival.count * (rival.pod.charges[name] ?? 0), 0);
      admitted = Math.min(admitted, Math.floor((left - taken) / charge));
    }
  }
  return admitted;
}

/** A scope that is not known here is taken not to count the pod. If it does, auto-migration finds out. */
function counts({ namespace, scopes }: Quota, pod: Pod): boolean {
  const { BestEffort, Terminating, PriorityClass } = pod.scopes;
  const holds = ({ scopeName, operator, values = [] }: Quota["scopes"][number]) => {
    switch (scopeName) {
      case "BestEffort":
      case "NotBestEffort":
        return BestEffort === (scopeName === "BestEffort");
      case "Terminating":
      case "NotTerminating":
        return Terminating === (scopeName === "Terminating");
      case "PriorityClass":
        return operator === "In" || operator === "NotIn"
          ? values.includes(PriorityClass ?? "") === (operator === "In")
          : (PriorityClass !== undefined) === (operator === "Exists");
      default:
        return false;
    }
  };
  return namespace === pod.namespace && scopes.every(holds);
}
