import { type PlacementSpec, targetOf } from "@skerry/api";
import type { Reading, Spread } from "@skerry/interpret";
import type { Assessment } from "./assess.ts";

type Decision = Pick<PlacementSpec, "inputs" | "clusters" | "frozen" | "unplaced" | "move">;

/** What a fold is told. */
export function spreadOf(
  source: Reading,
  decision: Decision,
  parts: readonly Assessment[],
  now: Date,
): Spread {
  const { frozen, unplaced, move } = decision;
  // An override or an autoscaler may have given a copy another count than its share.
  const ownCounts = new Map(
    parts.flatMap(({ name, replicas, share }) => (replicas === share ? [] : [[name, replicas]])),
  );
  const total = targetOf(decision).reduce(
    (sum, { name, replicas = 0 }) => sum + (ownCounts.get(name) ?? replicas),
    unplaced ?? 0,
  );
  const asked = source.replicas;
  // Shares that were decided for another spec say nothing of how this one is multiplied.
  const isDecided = asked !== undefined && decision.inputs === source.inputs;
  return { parts, frozen, unplaced, move, now, size: { asked: asked ?? 1, total: isDecided ? total : 0 } };
}
