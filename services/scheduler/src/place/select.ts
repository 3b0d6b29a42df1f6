import type { Member, Request } from "../plugins/plugin.ts";
import type { Appraisal } from "./appraise.ts";
import { inTieOrder } from "./tie-break.ts";

export interface Contest {
  readonly request: Request;
  readonly appraisal: Appraisal;
  /** The pods that each chosen member would get, roughly. */
  readonly part: number;
  readonly extraScores: ReadonlyMap<string, number>;
  /** The most that each member is to run, where replicas were stuck. */
  readonly limits: ReadonlyMap<string, number>;
  readonly returning: ReadonlyMap<string, unknown>;
}

/** From the best down. */
const CLASSES = [
  "returning",
  "holding",
  "idle",
  "roomy",
  "cramped",
  /** It has replicas and runs none, so it gives way to a member with any room, but not to another without. */
  "stuck",
  "full",
  "lost",
  "away",
] as const;

export const isCandidate = ({ share, verdict }: Member): boolean =>
  !verdict ||
  verdict.effect === "Away" ||
  (share !== undefined && ["Close", "Lose"].includes(verdict.effect));

/** The members to use. Those that hold the object come first, so nothing hops when scores change. */
export function select(members: readonly Member[], contest: Contest): readonly Member[] {
  const { request } = contest;
  const candidates = members.filter(isCandidate);
  if (candidates.length <= (request.rules.maxClusters ?? Infinity)) return candidates;

  const ranked = inTieOrder(candidates, request)
    .map((member) => ({ member, merits: meritsOf(member, contest) }))
    .sort((a, b) => b.merits.reduce((lead, merit, index) => lead || merit - (a.merits[index] ?? 0), 0))
    .map(({ member }) => member);
  return request.profile.selects.reduce<readonly Member[]>(
    (chosen, step) => step(chosen, ranked, request),
    ranked,
  );
}

/** Compared in order, the highest first. */
function meritsOf(member: Member, contest: Contest): number[] {
  const { request, appraisal, part, extraScores } = contest;
  const { minReplicas = 0, maxReplicas, weight = 1, place = 0 } = member.entry ?? {};
  const { mode, strategy, clusters } = request.rules;
  const divides = mode === "Divide";
  const isBarred =
    divides && (maxReplicas === 0 || (strategy === "Spread" && weight === 0 && minReplicas === 0));
  return [
    -Number(isBarred),
    -CLASSES.indexOf(classOf(member, contest)),
    divides ? Math.sign(minReplicas) : 0,
    divides && clusters ? { Spread: weight, Binpack: -place, Compact: 0 }[strategy] : 0,
    Number(appraisal.couldHost(member)),
    appraisal.scoreOf(member, part) + (extraScores.get(member.name) ?? 0),
    Number(member.share !== undefined),
  ];
}

function classOf(
  member: Member,
  { request, appraisal, part, limits, returning }: Contest,
): (typeof CLASSES)[number] {
  const { name, share, verdict } = member;
  if (returning.has(name)) return "returning";
  if (verdict?.effect === "Lose") return "lost";
  if (!share && verdict) return "away";

  const isOpenToChange = request.motive === "rebalance" && !verdict && request.workload.mobility !== "plain";
  if (share && !isOpenToChange) {
    if (limits.get(name) === 0) return "stuck";
    return share.replicas === 0 && request.workload.size > 0 ? "idle" : "holding";
  }
  const capacity = Math.min(appraisal.capacityOf(member), limits.get(name) ?? Infinity);
  return capacity >= part ? "roomy" : capacity > 0 ? "cramped" : "full";
}
