/** Which members an object goes to under a policy, and with how many replicas: filter, score, select, divide. */
import {
  hasOrdinals,
  isJob,
  type PlacementSpec,
  type PolicyRules,
  replicasOf,
  schedulingInputsOf,
  type Share,
  targetOf,
} from "@skerry/api";
import { digestOf, memoized, sameJson } from "@skerry/kube";
import { isLeaving, type Member, type Request } from "../plugins/plugin.ts";
import { domainsLacking } from "../plugins/select/topology-spread.ts";
import { byName, indexByName, replicasIn, unlessEmpty } from "../shares.ts";
import { Appraisal } from "./appraise.ts";
import { consult, type Question, type Replies } from "./consultation.ts";
import { reviewFailback, withDisplaced } from "./failback.ts";
import { sharesOfPlacedJob, withCompletions } from "./job.ts";
import { immobilityOf, judge } from "./judge.ts";
import { reviewMigration } from "./migration.ts";
import { noClusterFits, objectionsTo, type Obstacle, obstacleTo } from "./obstacles.ts";
import { assignBlocks } from "./ordinals.ts";
import { beyondRoomOf, reasonFor, shrunkOf } from "./outcome.ts";
import { isCandidate, select } from "./select.ts";
import { shareOut } from "./share-out.ts";
import { warningsOf } from "./warnings.ts";

type Notes = Pick<
  PlacementSpec,
  "basis" | "reason" | "unplaced" | "beyondRoom" | "limits" | "failback" | "ordinals" | "refused" | "warnings"
>;

export type Answer = { readonly members: readonly Member[] } & (
  | {
      readonly kind: "placed";
      readonly shares: Share[];
      readonly divided: boolean;
      readonly notes: Notes;
      /** When time alone may change the answer. */
      readonly recheckAt: number;
    }
  | ({ readonly kind: "impossible" } & Obstacle)
  | { readonly kind: "ask"; readonly question: Question }
  | { readonly kind: "counting" }
);

export const digestOfRules = memoized((rules: PolicyRules) => digestOf(rules));

export function place(asked: Request, replies: Replies): Answer {
  const { workload, before, world, profile } = asked;
  const divided = asked.rules.mode === "Divide" && workload.divisible;
  // A Job that cannot be divided runs once, where duplicates would do all its work in each member.
  const isWhole = asked.rules.mode === "Divide" && !divided && isJob(workload.source);
  const request = isWhole
    ? { ...asked, rules: { ...asked.rules, maxClusters: 1, spread: undefined } }
    : asked;
  const { rules } = request;

  const judged = judge(request);
  const placedJob = sharesOfPlacedJob(request);
  if (placedJob) {
    const { reason, unplaced, beyondRoom } = before;
    return {
      kind: "placed",
      members: judged,
      shares: placedJob,
      divided: false,
      notes: { reason, unplaced, beyondRoom },
      recheckAt: Infinity,
    };
  }
  const obstacle = obstacleTo(judged, request);
  if (obstacle) return { kind: "impossible", members: judged, ...obstacle };

  const { members: reviewed, failback, returning } = reviewFailback(judged, request);
  const { limits, due, ...migration } = reviewMigration(reviewed, request);
  const recheckAt = Math.min(
    migration.recheckAt,
    ...reviewed.map(({ verdict }) => verdict?.until ?? Infinity),
  );
  const basis = basisOf(reviewed, request, divided);
  const isNews =
    before.inputs !== schedulingInputsOf(workload.source) ||
    before.basis !== basis ||
    !before.policy ||
    digestOfRules(before.policy.rules) !== digestOfRules(asked.rules);

  const answer = (members: readonly Member[], shares: Share[], notes: Notes): Answer => ({
    kind: "placed",
    members,
    shares,
    divided,
    recheckAt,
    notes: {
      ...notes,
      basis,
      limits: unlessEmpty([...limits].map(([name, replicas]) => ({ name, replicas }))),
      warnings: unlessEmpty(warningsOf(members, shares, request, divided)),
    },
  });
  if (!isNews && !due && returning.size === 0 && isSettled(reviewed, request, divided)) {
    const { reason, beyondRoom, ordinals, refused } = before;
    return answer(reviewed, targetOf(before), { reason, beyondRoom, ordinals, refused, failback });
  }

  const readsRoom = workload.pod && profile.fits && (divided || rules.maxClusters !== undefined);
  if (readsRoom && reviewed.some(({ name, verdict }) => !verdict && world.isCounting(name))) {
    return { kind: "counting", members: reviewed };
  }
  const appraisal = new Appraisal(request);
  const part = divided
    ? Math.ceil(workload.size / (rules.maxClusters ?? Math.max(1, reviewed.filter(isCandidate).length)))
    : workload.size;
  const consulted = consult(reviewed, request, replies, (member) => appraisal.scoreOf(member, part));
  if (consulted.kind === "ask") return { ...consulted, members: reviewed };

  const { members, scores: extraScores, refused } = consulted;
  const chosen = select(members, { request, appraisal, part, extraScores, limits, returning });
  const evicted = members.filter(
    (member) =>
      member.share && isLeaving(member) && member.verdict?.effect !== "Exclude" && !chosen.includes(member),
  );
  if (chosen.length + evicted.length === 0)
    return {
      kind: "impossible",
      members,
      ...noClusterFits(objectionsTo(members.filter(({ allowed }) => allowed))),
    };

  const afresh =
    request.motive !== undefined || (isNews && !rules.avoidDisruption && !immobilityOf(workload, rules));
  const allotted = divided
    ? shareOut([...chosen, ...evicted], { request, appraisal, afresh, limits, returning })
    : duplicate(chosen, evicted, request);
  const unplaced = divided ? workload.size - replicasIn(allotted) : 0;
  if (unplaced > 0 && unplaced === workload.size) {
    return {
      kind: "impossible",
      members,
      ...noClusterFits("the weights and maxReplicas in spec.clusters leave no place for any replica"),
    };
  }

  allotted.sort(byName);
  const shares = divided && isJob(workload.source) ? withCompletions(allotted, request) : allotted;
  const shrunk = shrunkOf(members, shares);
  return answer(members, shares, {
    reason: sameJson(shares, targetOf(before))
      ? before.reason
      : reasonFor({ request, shrunk, returning, due, divided }),
    unplaced: unplaced || undefined,
    beyondRoom: unlessEmpty(beyondRoomOf(members, shares, request, appraisal)),
    failback: withDisplaced(
      failback,
      shrunk.filter(({ verdict }) => verdict?.effect === "Evict" || verdict?.effect === "Lose"),
      request,
    ),
    ordinals:
      divided && hasOrdinals(workload.source) ? assignBlocks(shares, before, afresh || due) : before.ordinals,
    refused: unlessEmpty(refused.sort(byName)),
  });
}

/** Kept only where the members decide more than the shares show. Elsewhere it would cost a write for each flap. */
function basisOf(
  members: readonly Member[],
  { rules, profile }: Request,
  divided: boolean,
): string | undefined {
  if (profile.webhooks.length === 0 && (rules.avoidDisruption || !divided)) return undefined;
  const open = rules.pinned ? [] : members.filter(({ verdict }) => !verdict);
  return digestOf([profile.digest, open.map(({ name, cluster }) => [name, cluster.metadata.labels])]);
}

/** Nothing calls for a new decision. Room never does, or replicas would follow it to and fro. */
function isSettled(members: readonly Member[], request: Request, divided: boolean): boolean {
  const { before, rules, workload, profile, motive } = request;
  if (motive || before.frozen || members.some((member) => member.share && isLeaving(member))) return false;
  if (!divided) return profile.webhooks.length > 0 && members.some(({ share }) => share);

  const shares = indexByName(targetOf(before));
  const serving = members.filter(({ name }) => shares.get(name)?.replicas);
  return (
    shares.size > 0 && replicasIn(shares.values()) === workload.size && domainsLacking(serving, rules) === 0
  );
}

/** Nothing is evicted unless a member that answers has a copy. */
function duplicate(chosen: readonly Member[], evicted: readonly Member[], { workload }: Request): Share[] {
  const hasDestination = chosen.some(({ verdict }) => !verdict || verdict.effect === "Close");
  const replicas = replicasOf(workload.source);
  const kept = hasDestination
    ? chosen
    : [...chosen.filter(({ share }) => share || evicted.length === 0), ...evicted];
  return kept.map(({ name }) => ({ name, replicas }));
}
