import { isAway, type PolicyRules, targetOf } from "@skerry/api";
import { memoized } from "@skerry/kube";
import { drain } from "../plugins/filter/drain.ts";
import { clusterNames } from "../plugins/filter/cluster-names.ts";
import { taintToleration } from "../plugins/filter/taint-toleration.ts";
import { EFFECTS, type Member, type Request, type Verdict } from "../plugins/plugin.ts";
import { indexByName } from "../shares.ts";
import type { Workload } from "../workload.ts";

const PINNED: Verdict = {
  filter: "Pinned",
  effect: "Close",
  message: "spec.pinned keeps the object where it is",
};

const entriesOf = memoized(({ clusters = [] }: PolicyRules) =>
  indexByName(clusters.map((entry, place) => ({ ...entry, place }))),
);

/** Every member, with the strongest objection that the filters have to it. */
export function judge(request: Request): Member[] {
  const { rules, fleet, before, profile } = request;
  const entries = entriesOf(rules);
  const shares = indexByName(targetOf(before));

  return fleet.map((cluster) => {
    const { name } = cluster.metadata;
    const member = { name, cluster, entry: entries.get(name), share: shares.get(name) };
    let verdict = rules.pinned && shares.size > 0 && !member.share ? PINNED : undefined;
    let allowed = true;
    for (const filter of profile.filters) {
      const objection = filter.judge(member, request);
      const found = objection && restrain({ ...objection, filter: filter.name }, member, request);
      if (found && objection.effect === "Exclude") allowed = false;
      if (found) verdict = verdict ? strongerOf(verdict, found) : found;
    }
    return { ...member, verdict, allowed };
  });
}

/** Weakens a verdict that would take a copy away which has to stay. */
export function restrain(verdict: Verdict, member: Member, request: Request): Verdict | undefined {
  if (!member.share || verdict.effect === "Close" || verdict.effect === "Away") return verdict;
  if (request.rules.pinned && verdict.effect === "Exclude") return undefined;

  const effect = verdict.effect === "Lose" && isAway(member.cluster) ? "Away" : "Close";
  if (verdict.effect !== "Exclude" && request.workload.mobility === "plain") return { ...verdict, effect };
  const kept = reasonToKeep(verdict, request);
  return kept === undefined ? verdict : { ...verdict, effect, kept };
}

/** Why a workload moves only when its policy's members or weights are edited, if so. */
export function immobilityOf({ mobility }: Workload, { withClaims }: PolicyRules): string | undefined {
  if (mobility === "once") return "it would run again elsewhere";
  if (mobility === "anchored") return "it deletes the claims of the replicas that it loses";
  return mobility === "claims" && withClaims === "Stay"
    ? "it has claims, and spec.withClaims is Stay"
    : undefined;
}

export function unknownMembers({ rules, fleet }: Request): string[] {
  const members = new Set(rules.clusters && fleet.map(({ metadata }) => metadata.name));
  return rules.clusters?.map(({ name }) => name).filter((name) => !members.has(name)) ?? [];
}

function reasonToKeep({ effect, filter }: Verdict, request: Request): string | undefined {
  const { rules, workload, world, held } = request;
  if (held && effect !== "Lose" && filter !== drain.name) return "its withdrawal awaits approval";
  if (effect === "Exclude") {
    if (filter === clusterNames.name && unknownMembers(request).length > 0)
      return "the unknown name may be a slip for it";
    return workload.mobility === "anchored" && rules.mode === "Divide"
      ? immobilityOf(workload, rules)
      : undefined;
  }
  if (rules.pinned) return "spec.pinned is set";
  if (filter === taintToleration.name && world.confidentSince === undefined) return "most members are away";
  return immobilityOf(workload, rules);
}

function strongerOf(a: Verdict, b: Verdict): Verdict {
  const [stronger, weaker] = EFFECTS.indexOf(a.effect) <= EFFECTS.indexOf(b.effect) ? [a, b] : [b, a];
  const until = Math.min(a.until ?? Infinity, b.until ?? Infinity);
  return {
    ...stronger,
    kept: stronger.effect === "Close" ? (stronger.kept ?? weaker.kept) : stronger.kept,
    until,
  };
}
