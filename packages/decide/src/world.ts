import type { AppliedOverride, Attempt, PlacementSpec, Policy, Taint } from "@skerry/api";
import type { Following } from "./leaders.ts";
import type { Room, Running } from "./room/room.ts";

/** Replicas that a member cannot start. */
export interface Stuck {
  readonly running: number;
  /** Undefined while they may only be on their way. */
  readonly since: number | undefined;
}

/**
 * What is known, at one moment, of the fleet and of one object's copies in it, beyond what the hub's
 * objects say. The scheduler answers from the bus, and a preview from the Clusters' status.
 * Times are in milliseconds since the epoch.
 */
export interface World {
  readonly now: number;
  /** When the fail-over timers last started. Undefined while the hub doubts itself. */
  readonly confidentSince: number | undefined;
  taintedSince(member: string, taint: Taint): number;

  /** Undefined if nothing is known, which limits nothing. */
  roomIn(member: string): Room | undefined;
  /** Its room is about to be known, and is worth a short wait. */
  isCounting(member: string): boolean;
  runningIn(member: string): Running;
  stuckIn(member: string): Stuck | undefined;
  /** How many replicas of its share the copy serves, or 1 for a sound copy of a kind that has none. Undefined without a copy. */
  readyIn(member: string): number | undefined;
  /** The count to which an override has lowered the copy, or Infinity. Once that many are ready, `readyIn` gives its whole share. */
  ceilingIn(member: string): number;
  /** The member has taken the object as it is now, under these overrides. */
  holdsLatest(member: string, spec: Pick<PlacementSpec, "overrides">): boolean;
  /** A workload there may depend on it. */
  isNeededIn(member: string, policy: Policy): boolean;
  /** What the objects that depend on it ask of it. */
  following(): Following;
  /** It is a Service, and the hub has a ServiceExport of its name. */
  isExported(): boolean;
  /** The CRD of its kind is on its way there, or will follow it. */
  isApiComingTo(member: string): boolean;
  /** How far that run has come there. Undefined if it is not known to have started. */
  attemptIn(member: string, run: string): Omit<Attempt, "name"> | undefined;
  /** When its policy was found to be gone. */
  missingSince(override: AppliedOverride): number;
  /** The edit withdraws more workloads than may go without approval. */
  isLarge(edit: Edit): boolean;
}

export interface Edit {
  /** For people, and its identity too. */
  readonly name: string;
  /** The only namespace that it can reach, if there is one. */
  readonly namespace: string | undefined;
}
