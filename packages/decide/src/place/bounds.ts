/** Where each member's share starts from, and how far it may go. */
import { targetOf } from "@skerry/api";
import type { Candidate } from "../plugins/divide/divide.ts";
import { add, inProportion, sum } from "../plugins/divide/webster.ts";
import { isLeaving, type Member, type Request } from "../plugins/plugin.ts";
import { replicasIn } from "../shares.ts";
import type { Appraisal } from "./appraise.ts";
import { BLOCK_SIZE, vacatedIn } from "./ordinals.ts";
import { isWeighted } from "./rules.ts";

export interface Terms {
  readonly request: Request;
  readonly appraisal: Appraisal;
  /** Running replicas are free to move. */
  readonly afresh: boolean;
  readonly limits: ReadonlyMap<string, number>;
  /** The shares that members are getting back. */
  readonly returning: ReadonlyMap<string, number>;
}

export const ceilingOf = ({ entry }: Member, { workload }: Request) =>
  Math.min(entry?.maxReplicas ?? Infinity, workload.hasOrdinals ? BLOCK_SIZE : Infinity);

/** A decrease first takes the replicas that are away or have no room, and an increase first fills vacated ordinals. */
export function startingCounts(
  members: readonly Member[],
  { request, appraisal, limits, afresh }: Terms,
): number[] {
  const held = members.map(({ share }) => share?.replicas ?? 0);
  const change = request.workload.size - sum(held);
  if (change > 0 && !afresh && request.before.ordinals) {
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
    isLeaving(member) || member.verdict?.effect === "Away"
      ? 0
      : Math.min(appraisal.capacityOf(member), limits.get(member.name) ?? Infinity),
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

export function candidateOf(member: Member, current: number, terms: Terms): Candidate {
  const { request, appraisal, afresh, limits, returning } = terms;
  const { name, verdict, entry, share } = member;
  const weight = entry?.weight ?? 1;
  const ceiling = ceilingOf(member, request);
  if (isLeaving(member)) return { weight, current, capacity: Infinity, min: 0, max: 0 };

  // Room limits growth. It moves what runs only on request, or when the pods have outgrown it.
  const mayMove = afresh || appraisal.reshaped;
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
    verdict?.effect === "Away" &&
    !verdict.kept &&
    share &&
    request.motive === "edit" &&
    isWeighted(request.rules);
  if (!verdict || isReweighted) return within(entry?.minReplicas ?? 0, Infinity);

  const shrinks = request.workload.size < replicasIn(targetOf(request.before));
  const isFixed = verdict.effect === "Away" || (verdict.kept !== undefined && !shrinks);
  return within(isFixed ? current : (entry?.minReplicas ?? 0), current);
}
