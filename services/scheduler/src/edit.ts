import type { Policy } from "@skerry/api";
import { describe, refOf } from "@skerry/kube";
import { differs, latestOf } from "./applied-policy.ts";
import type { Answer } from "./place/place.ts";
import { drain } from "./plugins/filter/drain.ts";
import { isLeaving, type Member, type Request } from "./plugins/plugin.ts";
import { indexByName } from "./shares.ts";
import type { Edit } from "./world.ts";

/** The edit of a policy or a Cluster for which this answer withdraws a workload from a member, if there is one. */
export function editBehind(
  answer: Answer,
  { workload, before, rules, motive }: Request,
  policy: Policy,
): Edit | undefined {
  if (!workload.runsPods || answer.kind === "impossible") return undefined;

  const shares = answer.kind === "placed" ? indexByName(answer.shares) : undefined;
  const loses = (member: Member) => {
    if (!shares) return isLeaving(member);
    const share = shares.get(member.name);
    const isEmptied = share?.replicas === 0 && member.share?.replicas !== 0 && workload.size > 0;
    return !share || (isEmptied && (motive === "edit" || isLeaving(member)));
  };
  // Nobody edited a member into being lost, and a drain was asked for.
  const withdrawn = answer.members.filter(
    (member) =>
      member.share &&
      member.verdict?.effect !== "Lose" &&
      member.verdict?.filter !== drain.name &&
      loses(member),
  );
  if (withdrawn.length === 0) return undefined;

  const latest = latestOf(policy);
  if (rules === latest.rules && differs(before.policy, latest)) {
    return {
      name: `${describe(refOf(policy))}, generation ${latest.generation}`,
      namespace: policy.metadata.namespace,
    };
  }
  const edited = motive === "rebalance" ? undefined : withdrawn.find(isLeaving);
  return edited && { name: `Cluster ${edited.name}`, namespace: undefined };
}
