import { millisecondsOf } from "@skerry/api";
import type { Member, Request } from "../plugins/plugin.ts";
import { indexByName } from "../shares.ts";
import { immobilityOf } from "./mobility.ts";

/** No message says that room has appeared for stuck replicas, or that a quota has run out. */
const RECHECK_MS = 5000;

export interface MigrationReview {
  /** The most that each member is to run. */
  readonly limits: ReadonlyMap<string, number>;
  /** Some replicas have been stuck for long enough. */
  readonly due: boolean;
  readonly recheckAt: number;
}

/**
 * A member whose replicas were stuck is limited to what ran there. The limit outlasts the move, so
 * they do not come back to room that only seems to be there. An edit or `skerry rebalance` lifts it.
 */
export function reviewMigration(members: readonly Member[], request: Request): MigrationReview {
  const { rules, workload, world, before, motive } = request;
  const limits = new Map<string, number>();
  const review = { limits, due: false, recheckAt: Infinity };
  if (!rules.autoMigration || rules.mode !== "Divide" || !workload.divisible) return review;
  if (immobilityOf(workload, rules)) return review;

  const isLifted = motive !== undefined || before.inputs !== workload.reading.inputs;
  const recorded = indexByName(isLifted ? [] : before.limits);
  for (const { name, share, verdict } of members) {
    const replicas = share?.replicas ?? 0;
    const limit = recorded.get(name)?.replicas;
    if (limit !== undefined && world.runningIn(name).count <= limit)
      limits.set(name, Math.max(limit, replicas));

    const stuck = replicas > 0 && verdict?.effect !== "Away" ? world.stuckIn(name) : undefined;
    if (!stuck || stuck.running >= replicas) continue;
    const dueAt = (stuck.since ?? Infinity) + millisecondsOf(rules.autoMigration.after);
    review.recheckAt = Math.min(
      review.recheckAt,
      world.now + RECHECK_MS,
      dueAt > world.now ? dueAt : Infinity,
    );
    if (dueAt > world.now) continue;
    limits.set(name, stuck.running);
    review.due = true;
  }
  return review;
}
