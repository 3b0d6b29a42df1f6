import { isAway, type PolicyRules, targetOf } from "@skerry/api";
import { memoized } from "@skerry/kube";
import { drain } from "../plugins/filter/drain.ts";
import { clusterNames } from "../plugins/filter/cluster-names.ts";
import { taintToleration } from "../plugins/filter/taint-toleration.ts";
import { EFFECTS, type Member, type Request, type Verdict } from "../plugins/plugin.ts";
import { indexByName, namesOf } from "../shares.ts";
import { immobilityOf, rootOf } from "./mobility.ts";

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
    const share = shares.get(name);
    const verdict = rules.pinned && shares.size > 0 && !share ? PINNED : undefined;
    // Filled in where it stands: copying it for each member would be much of a decision's time.
    const member = { name, cluster, entry: entries.get(name), share, verdict, allowed: true };
    for (const filter of profile.filters) {
      const objection = filter.judge(member, request);
      const found = objection && restrain({ ...objection, filter: filter.name }, member, request);
      if (found && objection.effect === "Exclude") member.allowed = false;
      if (found) member.verdict = member.verdict ? strongerOf(member.verdict, found) : found;
    }
    return member;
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

export function unknownMembers({ rules, fleet }: Request): string[] {
  const members = namesOf(fleet);
  return rules.clusters?.filter(({ name }) => !members.has(name)).map(({ name }) => name) ?? [];
}

function reasonToKeep({ effect, filter }: Verdict, request: Request): string | undefined {
  const { rules, workload, world, held } = request;
  if (held && effect !== "Lose" && filter !== drain.name) return "its withdrawal awaits approval";
  if (effect === "Exclude") {
    const isSuspect = filter === clusterNames.name && unknownMembers(request).length > 0;
    return isSuspect ? "the unknown name may be a slip for it" : rootOf(request);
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
