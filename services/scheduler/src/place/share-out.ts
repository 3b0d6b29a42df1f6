import { hasOrdinals, type Share, targetOf } from "@skerry/api";
import { type Candidate, divide, dividerOf } from "../plugins/divide/divide.ts";
import { add, inProportion, sum } from "../plugins/divide/webster.ts";
import { isLeaving, type Member, type Request } from "../plugins/plugin.ts";
import { replicasIn } from "../shares.ts";
import type { Appraisal } from "./appraise.ts";
import { coverDomains } from "./cover-domains.ts";
import { immobilityOf } from "./judge.ts";
import { BLOCK_SIZE, vacatedIn } from "./ordinals.ts";
import { inTieOrder } from "./tie-break.ts";

export interface Terms {
  readonly request: Request;
  readonly appraisal: Appraisal;
  /** Running replicas are free to move. */
  readonly afresh: boolean;
  readonly limits: ReadonlyMap<string, number>;
  /** The shares that members are getting back. */
  readonly returning: ReadonlyMap<string, number>;
}

/** Divides the replicas over the chosen members, and over those that are being left as a last resort. */
export function shareOut(chosen: readonly Member[], terms: Terms): Share[] {
  const { request, afresh } = terms;
  const { rules, workload } = request;
  const members = inTieOrder(chosen, request);
  const current = startingCounts(members, terms);
  const candidates = members.map((member, index) => candidateOf(member, current[index] ?? 0, terms));

  // Where nothing is known of room, it cannot tell members apart, and growth evens them out.
  const isBlind = workload.size >= sum(current) && candidates.every(({ capacity }) => capacity === Infinity);
  const divider = dividerOf(rules.strategy, isWeighted(request) || isBlind);
  const fitted = divide(divider, workload.size, candidates, !afresh);
  const counts = coverDomains(members, candidates, overflow(members, candidates, fitted, terms), request);

  // Scaling deletes no copy, and a workload that starts at zero still arrives.
  const shares = members.map((member, index) => ({ member, replicas: counts[index] ?? 0 }));
  const staying = shares.filter(
    ({ member, replicas }) => replicas > 0 || (member.share && !isLeaving(member)),
  );
  const fallback = shares.some(({ member }) => !isLeaving(member))
    ? shares.filter(({ member }) => !isLeaving(member))
    : shares;
  return (staying.length > 0 ? staying : fallback).map(({ member: { name }, replicas }) => ({
    name,
    replicas,
  }));
}

const isWeighted = ({ rules }: Request) =>
  rules.clusters?.some(({ weight }) => weight !== undefined) ?? false;

const ceilingOf = ({ entry }: Member, { workload }: Request) =>
  Math.min(entry?.maxReplicas ?? Infinity, hasOrdinals(workload.source) ? BLOCK_SIZE : Infinity);

/** A decrease first takes the replicas that have no room, and an increase first fills vacated ordinals. */
function startingCounts(members: readonly Member[], { request, appraisal, limits, afresh }: Terms): number[] {
  const held = members.map(({ share }) => share?.replicas ?? 0);
  const change = request.workload.size - sum(held);
  if (change > 0 && !afresh) {
    const vacated = members.map((member) =>
      member.verdict || limits.has(member.name) ? 0 : vacatedIn(member, request.before),
    );
    const rooms = vacated.map((count, index) => {
      const member = members[index];
      return count > 0 && member
        ? Math.max(0, Math.min(count, appraisal.capacityOf(member) - (held[index] ?? 0)))
        : 0;
    });
    return add(held, inProportion(change, rooms));
  }
  if (change >= 0) return held;
  const rooms = members.map((member) =>
    isLeaving(member) ? 0 : Math.min(appraisal.capacityOf(member), limits.get(member.name) ?? Infinity),
  );
  return add(
    held,
    inProportion(
      -change,
      add(held, rooms, -1).map((excess) => Math.max(0, excess)),
    ),
    -1,
  );
}

function candidateOf(member: Member, current: number, terms: Terms): Candidate {
  const { request, appraisal, afresh, limits, returning } = terms;
  const { name, verdict, entry, share } = member;
  const weight = entry?.weight ?? 1;
  const ceiling = ceilingOf(member, request);
  if (isLeaving(member)) return { weight, current, min: 0, max: 0, capacity: Infinity };

  // Room limits growth. It moves what runs only on request, or when the pods have outgrown it.
  const mayMove = afresh || (appraisal.reshaped && !immobilityOf(request.workload, request.rules));
  const room = Math.max(appraisal.capacityOf(member), mayMove && !verdict ? 0 : current);
  const capacity = Math.min(room, limits.get(name) ?? Infinity);
  const within = (min: number, max: number) => ({
    weight,
    current,
    capacity,
    min,
    max: Math.min(max, ceiling),
  });

  const regained = returning.get(name);
  if (regained !== undefined) return within(Math.max(regained, current), Math.max(regained, current));
  // New weights are meant for a member that is away too, and the others keep its part until it is back.
  const isReweighted =
    verdict?.effect === "Away" && !verdict.kept && share && request.motive === "edit" && isWeighted(request);
  if (!verdict || isReweighted) return within(entry?.minReplicas ?? 0, Infinity);

  const shrinks = request.workload.size < replicasIn(targetOf(request.before));
  const isFixed = !shrinks && (verdict.effect === "Away" || verdict.kept !== undefined);
  return within(isFixed ? current : (entry?.minReplicas ?? 0), current);
}

/** Finds a place for the replicas that no member has room for, so that an autoscaler sees them. */
function overflow(
  members: readonly Member[],
  candidates: readonly Candidate[],
  fitted: number[],
  terms: Terms,
): number[] {
  const { request, appraisal, afresh, limits } = terms;
  const total = request.workload.size;
  const currents = candidates.map(({ current }) => current);

  const keptBy = (keeps: (member: Member) => boolean) => (counts: number[]) => {
    const bounds = members.map((member, index) =>
      keeps(member) ? Math.min(currents[index] ?? 0, ceilingOf(member, request)) : 0,
    );
    return add(
      counts,
      inProportion(
        total - sum(counts),
        add(bounds, counts, -1).map((gap) => Math.max(0, gap)),
      ),
    );
  };
  const sentTo = (takes: (member: Member) => boolean) => (counts: number[]) => {
    const unbounded = members.map((member, index): Candidate => {
      const current = counts[index] ?? 0;
      const { weight = 1, minReplicas = 0 } = member.entry ?? {};
      const max = takes(member) ? Math.max(current, ceilingOf(member, request)) : current;
      // A member of no weight is still owed its minimum.
      const owed = weight === 0 && max > current ? Math.min(minReplicas, current + total - sum(counts)) : 0;
      return {
        weight,
        min: Math.max(owed, Math.min(minReplicas, current)),
        max,
        capacity: Infinity,
        current,
      };
    });
    return divide(dividerOf(request.rules.strategy, true), total, unbounded, true);
  };

  const resorts = [
    keptBy((member) => !afresh && !isLeaving(member)),
    sentTo((member) => !member.verdict && !limits.has(member.name) && appraisal.couldHost(member)),
    sentTo(({ verdict }) => !verdict),
    keptBy(({ verdict }) => verdict !== undefined),
    sentTo(({ verdict }) => verdict?.effect === "Away" || verdict?.effect === "Lose"),
  ];
  return resorts.reduce((counts, resort) => (sum(counts) < total ? resort(counts) : counts), fitted);
}
