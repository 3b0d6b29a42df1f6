import { type Candidate, divide, dividerOf } from "../plugins/divide/divide.ts";
import { add, inProportion, sum } from "../plugins/divide/webster.ts";
import { isLeaving, type Member } from "../plugins/plugin.ts";
import { ceilingOf, type Terms } from "./bounds.ts";
import { isOnProbation } from "./failback.ts";

/** Finds a place for the replicas that no member has room for, so that an autoscaler sees them. */
export function overflow(
  members: readonly Member[],
  candidates: readonly Candidate[],
  fitted: number[],
  terms: Terms,
): number[] {
  const { request, appraisal, afresh, limits } = terms;
  const total = request.workload.size;
  if (sum(fitted) >= total) return fitted;
  const currents = candidates.map(({ current }) => current);

  const raisedTowards = (bounds: readonly number[], counts: readonly number[]) =>
    add(
      counts,
      inProportion(
        total - sum(counts),
        add(bounds, counts, -1).map((gap) => Math.max(0, gap)),
      ),
    );

  const keptBy = (keeps: (member: Member) => boolean) => (counts: number[]) =>
    raisedTowards(
      members.map((member, index) =>
        keeps(member) ? Math.min(currents[index] ?? 0, ceilingOf(member, request)) : 0,
      ),
      counts,
    );
  const sentTo = (takes: (member: Member) => boolean) => (placed: number[]) => {
    const minimums = members.map((member) =>
      takes(member) ? Math.min(member.entry?.minReplicas ?? 0, ceilingOf(member, request)) : 0,
    );
    const counts = raisedTowards(minimums, placed);
    const unbounded = members.map((member, index): Candidate => {
      const current = counts[index] ?? 0;
      const { weight = 1, minReplicas = 0 } = member.entry ?? {};
      const max = takes(member) ? Math.max(current, ceilingOf(member, request)) : current;
      return { weight, current, capacity: Infinity, min: Math.min(minReplicas, current), max };
    });
    return divide(dividerOf(request.rules.strategy, true), total, unbounded, true);
  };

  const resorts = [
    keptBy((member) => !afresh && !isLeaving(member)),
    sentTo((member) => !member.verdict && !limits.has(member.name) && appraisal.couldHost(member)),
    sentTo(({ verdict }) => !verdict),
    sentTo(isOnProbation),
    keptBy(({ verdict }) => verdict !== undefined),
    sentTo(({ verdict }) => verdict?.effect === "Away" || verdict?.effect === "Lose"),
  ];
  return resorts.reduce((counts, resort) => (sum(counts) < total ? resort(counts) : counts), fitted);
}
