/** What keeps a workload from moving. Three places enforce it: the verdicts, the selection and the shares. */
import { isJob, type PolicyRules } from "@skerry/api";
import type { Request } from "../plugins/plugin.ts";
import type { Workload } from "../workload.ts";

/** Why a workload moves only when its policy's members or weights are edited, if so. */
export function immobilityOf({ mobility }: Workload, { withClaims }: PolicyRules): string | undefined {
  if (mobility === "once") return "it would run again elsewhere";
  if (mobility === "anchored") return "it deletes the claims of the replicas that it loses";
  return mobility === "claims" && withClaims === "Stay"
    ? "it has claims, and spec.withClaims is Stay"
    : undefined;
}

/** Why this decision may take no copy and no replica from any member, but for a decrease of the total. */
export const rootOf = ({ workload, rules, motive }: Request): string | undefined =>
  motive === "edit" ? undefined : immobilityOf(workload, rules);

/** What a user's request to move amounts to for this workload. */
export function motiveOf(
  workload: Workload,
  rules: PolicyRules,
  asked: { edit: boolean; rebalance: boolean },
): Request["motive"] {
  const isFixed = rules.mode === "Divide" && (workload.mobility === "anchored" || isJob(workload.source));
  if (asked.edit && !isFixed) return "edit";
  return asked.rebalance && !immobilityOf(workload, rules) ? "rebalance" : undefined;
}
