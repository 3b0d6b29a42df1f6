/** A Job is divided once. Its completions cannot be edited, and work that moved would be done twice. */
import { isJob, type Share } from "@skerry/api";
import { add, sum, webster } from "../plugins/divide/webster.ts";
import type { Request } from "../plugins/plugin.ts";
import { replicasIn } from "../shares.ts";
import { completionsOf } from "../workload.ts";

/** Under Divide, a Job that cannot be divided runs in one member, where duplicates would each do all its work. */
export function asOneJob(request: Request): Request {
  const { rules, workload } = request;
  if (rules.mode !== "Divide" || workload.divisible || !isJob(workload.source)) return request;
  return { ...request, rules: { ...rules, maxClusters: 1, spread: undefined } };
}

/** Gives each member its part of the completions, which is never less than its parallelism. */
export function withCompletions(shares: readonly Share[], { workload }: Request): Share[] {
  const running = shares.filter(({ replicas }) => replicas);
  const completions = completionsOf(workload.source);
  if (completions === undefined) return running;
  const parts = atLeast(
    running.map(({ replicas = 0 }) => replicas),
    completions,
    running.map(({ replicas = 0 }) => replicas),
  );
  return running.map((share, index) => ({ ...share, completions: parts[index] }));
}

/** The shares of a Job that has been placed under Divide, or is now under it. Only its parallelism follows edits. */
export function sharesOfPlacedJob({ workload, rules, before }: Request): Share[] | undefined {
  const everywhere = [...before.clusters, ...(before.departed ?? [])];
  const isDivided = everywhere.some(({ replicas }) => replicas !== undefined);
  if (!isJob(workload.source) || everywhere.length === 0 || (!isDivided && rules.mode !== "Divide"))
    return undefined;
  if (!isDivided) return before.clusters;

  // The Placement has been taken over by a new Job of the same name.
  const completions = sum(everywhere.map((share) => share.completions ?? 0));
  if (completions !== (completionsOf(workload.source) ?? 0)) return undefined;

  if (replicasIn(everywhere) + (before.unplaced ?? 0) === workload.size) return before.clusters;
  // A member without a pod would never finish its part.
  const floors = before.clusters.map(() => Math.min(1, workload.size));
  const total = workload.size - replicasIn(before.departed ?? []) - (before.unplaced ?? 0);
  const parts = atLeast(
    floors,
    total,
    before.clusters.map((share) => share.completions ?? 1),
  );
  return before.clusters.map((share, index) => ({ ...share, replicas: parts[index] }));
}

const atLeast = (floors: readonly number[], total: number, weights: readonly number[]) =>
  add(
    floors,
    webster(
      Math.max(0, total - sum(floors)),
      weights.map((weight) => ({ weight, limit: Infinity })),
    ),
  );
