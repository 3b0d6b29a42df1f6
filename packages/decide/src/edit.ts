import { holdsData, type Policy } from "@skerry/api";
import { describe, refOf } from "@skerry/kube";
import { differs, latestOf } from "./applied-policy.ts";
import type { Answer } from "./place/place.ts";
import { drain } from "./plugins/filter/drain.ts";
import { isLeaving, type Member, type Request } from "./plugins/plugin.ts";
import { indexByName } from "./shares.ts";
import type { Edit } from "./world.ts";

/**
 * The edit of a policy or a Cluster for which this answer withdraws a workload from a member, if there
 * is one. An answer that is not complete is taken to withdraw it, so that a count errs upwards.
 */
export function editBehind(answer: Answer, request: Request, policy: Policy): Edit | undefined {
  const { workload, before, rules, motive } = request;
  if (!workload.runsPods || answer.kind === "impossible") return undefined;

  // Nobody edited a member into being lost, and a drain was asked for.
  const withdrawn = answer.members
    .filter(
      (member) => member.share && member.verdict?.effect !== "Lose" && member.verdict?.filter !== drain.name,
    )
    .filter(lossesIn(answer, request));
  if (withdrawn.length === 0) return undefined;

  const latest = latestOf(policy);
  if (rules === latest.rules && differs(before.policy, latest)) {
    return {
      name: `${describe(refOf(policy))}, generation ${latest.generation}`,
      namespace: policy.metadata.namespace,
    };
  }
  const notes = answer.kind === "placed" ? answer.notes : undefined;
  const refused = indexByName(notes?.refused);
  const edited = withdrawn.find((member) => isLeaving(member) && !refused.has(member.name));
  if (edited) return { name: `Cluster ${edited.name}`, namespace: undefined };

  const isSwapped = rules.spread && !motive && (!notes || notes.reason === "FleetChanged");
  return isSwapped ? { name: "the Clusters' topology labels", namespace: undefined } : undefined;
}

function lossesIn(answer: Answer, { workload, motive }: Request): (member: Member) => boolean {
  if (answer.kind !== "placed") return () => true;
  const shares = indexByName(answer.shares);
  return (member) => {
    const hadReplicas = member.share?.replicas !== 0 && workload.size > 0;
    const share = shares.get(member.name);
    if (share) return share.replicas === 0 && hadReplicas && (motive === "edit" || isLeaving(member));
    // Such a copy stays, and under Divide is emptied.
    return holdsData(workload.source) ? answer.divided && hadReplicas : true;
  };
}
