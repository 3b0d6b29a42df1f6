/** What the plug-ins of each stage are given, and what they answer. All of them are pure. */
import type { Cluster, PlacementSpec, PolicyRules, Share } from "@skerry/api";
import type { Workload } from "../workload.ts";
import type { World } from "../world.ts";
import type { Profile } from "./profile.ts";

/** One object to place, under one set of rules. */
export interface Request {
  readonly workload: Workload;
  readonly rules: PolicyRules;
  readonly profile: Profile;
  readonly fleet: readonly Cluster[];
  readonly world: World;
  readonly before: PlacementSpec;
  /** A request to move replicas: the policy's members or weights were edited, or `skerry rebalance` ran. */
  readonly motive: "edit" | "rebalance" | undefined;
  /** An edit awaits approval, and must withdraw nothing meanwhile. */
  readonly held: boolean;
}

export interface Member {
  readonly name: string;
  readonly cluster: Cluster;
  /** What the policy's list says of it, and its place there. */
  readonly entry: (NonNullable<PolicyRules["clusters"]>[number] & { readonly place: number }) | undefined;
  /** What it was last decided to have. */
  readonly share: Share | undefined;
  /** The policy allows it, whatever state it is in. */
  readonly allowed: boolean;
  /** The strongest objection to it. */
  readonly verdict?: Verdict | undefined;
}

/** From the strongest down. */
export const EFFECTS = [
  /** The policy does not allow it. */
  "Exclude",
  /** A workload is to leave, if it has somewhere to go. */
  "Evict",
  /** It has been away for too long. A copy leaves only if another member takes its place. */
  "Lose",
  /** It keeps what it has, and gets no more. */
  "Close",
  /** It keeps what it has, and gets duplicates, but replicas only as a last resort. */
  "Away",
] as const;

export interface Objection {
  readonly effect: (typeof EFFECTS)[number];
  readonly message: string;
  /** When time alone may change it. */
  readonly until?: number | undefined;
}

export interface Verdict extends Objection {
  readonly filter: string;
  /** Why a copy stays that would otherwise leave. */
  readonly kept?: string | undefined;
}

export interface Filter {
  readonly name: string;
  judge(member: Member, request: Request): Objection | undefined;
}

/** From 0 to 100. `load` is the part of each resource that would be in use, and is empty if that is unknown. */
export type Score = (member: Member, load: readonly number[], request: Request) => number;

/** Narrows the members that were chosen so far, or swaps some for others. Both lists go from the best down. */
export type Select = (
  chosen: readonly Member[],
  ranked: readonly Member[],
  request: Request,
) => readonly Member[];

export const isLeaving = ({ verdict }: Member): boolean =>
  verdict?.effect === "Exclude" || verdict?.effect === "Evict" || verdict?.effect === "Lose";

/** It holds the object, and is to lose it for its own state and not by the policy. */
export const isEvicted = ({ share, verdict }: Member): boolean =>
  share !== undefined && (verdict?.effect === "Evict" || verdict?.effect === "Lose");

/** Why a member that was chosen keeps the object in spite of its verdict. */
export const reasonToStay = ({ verdict }: Member): string | undefined =>
  verdict?.kept ?? (verdict?.effect === "Evict" ? "it has nowhere else to go" : undefined);
