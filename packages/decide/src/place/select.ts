import { isLeaving, type Member, type Request } from "../plugins/plugin.ts";
import type { Appraisal } from "./appraise.ts";
import { isOnProbation } from "./failback.ts";
import { rootOf } from "./mobility.ts";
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
  "probation",
  "lost",
  "away",
] as const;

function isCandidate(member: Member): boolean {
  const { share, verdict } = member;
  if (!verdict || verdict.effect === "Away" || isOnProbation(member)) return true;
  return share !== undefined && (verdict.effect === "Close" || verdict.effect === "Lose");
}

/** The members to use. Those that hold the object come first, so nothing hops when scores change. */
export function select(members: readonly Member[], contest: Contest): readonly Member[] {
  const { request } = contest;
  const { rules, before, profile, held } = request;
  const candidates = members.filter(isCandidate);
  const isRooted = rootOf(request) !== undefined;
  // A copy that cannot move keeps its slot even in a member that was unjoined.
  const slots = (rules.maxClusters ?? Infinity) - (isRooted ? (before.departed?.length ?? 0) : 0);
  if (candidates.length <= slots) return candidates;

  const ranked = inTieOrder(candidates, request)
    .map((member) => ({ member, merits: meritsOf(member, contest) }))
    .sort((a, b) => leadOf(b.merits, a.merits))
    .map(({ member }) => member);
  const chosen = profile.selects.reduce<readonly Member[]>(
    (sofar, step) => step(sofar, ranked, request),
    ranked,
  );
  if (!isRooted && !rules.pinned && !held) return chosen;

  const staying = ranked.filter((member) => member.share && !isLeaving(member));
  return [
    ...staying,
    ...chosen.filter((member) => !staying.includes(member)).slice(0, Math.max(0, slots - staying.length)),
  ];
}

function leadOf(a: readonly number[], b: readonly number[]): number {
  for (let index = 0; index < a.length; index++)
    if (a[index] !== b[index]) return (a[index] ?? 0) - (b[index] ?? 0);
  return 0;
}

/** Compared in order, the highest first. */
function meritsOf(member: Member, contest: Contest): number[] {
  const { request, appraisal, part, extraScores } = contest;
  const { minReplicas = 0, maxReplicas, weight = 1, place = 0 } = member.entry ?? {};
  const { mode, strategy, clusters } = request.rules;
  const standing = classOf(member, contest);
  const divides = mode === "Divide";
  const isBarred =
    divides && (maxReplicas === 0 || (strategy === "Spread" && weight === 0 && minReplicas === 0));
  return [
    -Number(isBarred),
    -CLASSES.indexOf(standing),
    divides ? Math.sign(minReplicas) : 0,
    divides && clusters ? { Spread: weight, Binpack: -place, Compact: 0 }[strategy] : 0,
    Number(standing !== "full" || appraisal.couldHost(member)),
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
  if (!share && verdict) return isOnProbation(member) ? "probation" : "away";

  const isOpenToChange = request.motive === "rebalance" && !verdict && request.workload.mobility !== "plain";
  if (share && !isOpenToChange) {
    if (limits.get(name) === 0) return "stuck";
    return share.replicas === 0 && request.workload.size > 0 ? "idle" : "holding";
  }
  const capacity = Math.min(appraisal.capacityUpTo(member, part), limits.get(name) ?? Infinity);
  return capacity >= part ? "roomy" : capacity > 0 ? "cramped" : "full";
}
