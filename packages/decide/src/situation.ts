/** What a decision is given, and what it answers. */
import type {
  Cluster,
  OverridePolicy,
  PlacementSpec,
  Policy,
  RemovalAction,
  SchedulerProfile,
} from "@skerry/api";
import type { Types } from "@skerry/interpret";
import type { KubeObject } from "@skerry/kube";
import type { Question } from "./place/consultation.ts";
import type { Member, Request } from "./plugins/plugin.ts";
import { regroup } from "./shares.ts";
import type { Edit, World } from "./world.ts";

export interface Situation {
  readonly source: KubeObject;
  /** What was last decided for it. */
  readonly previous: PlacementSpec | undefined;
  readonly policies: readonly Policy[];
  readonly overrides: readonly OverridePolicy[];
  readonly types: Types;
  /** The hub's. */
  readonly epoch: number;
  readonly profiles: readonly SchedulerProfile[];
  readonly fleet: readonly Cluster[];
  readonly world: World;
  /** `skerry rebalance` asked for a fresh division. */
  readonly rebalance: boolean;
  /** The edit that `skerry approve` let through. */
  readonly approved: string | undefined;
  /** What `skerry withdraw` asked for. */
  readonly withdraw: RemovalAction | undefined;
  /** For any withdrawal that this decision makes. */
  readonly withdrawalId: string;
}

interface Grounds {
  /** The edit for which a workload is withdrawn from a member. Before a decision is reached, for which it may be. */
  readonly edit?: Edit | undefined;
  /** What was asked, and what the filters made of each member. */
  readonly trace?: { readonly request: Request; readonly members: readonly Member[] };
}

export interface Decided extends Grounds {
  readonly kind: "decided";
  /** Undefined for an object that needs no Placement. */
  readonly spec: PlacementSpec | undefined;
  /** When time alone may change it. */
  readonly recheckAt?: number;
}

export type Decision =
  | Decided
  /** An HTTP plug-in is to be asked first. */
  | (Grounds & { readonly kind: "ask"; readonly question: Question; readonly request: Request })
  /** A member's room is about to be known. */
  | (Grounds & { readonly kind: "counting" });

export function startingPoint({ source, previous, fleet }: Situation): PlacementSpec {
  const resource = { apiVersion: source.apiVersion, kind: source.kind, name: source.metadata.name };
  return regroup({ clusters: [], ...previous, resource }, fleet);
}

export const freeze = (spec: PlacementSpec, reason: string, message: string): PlacementSpec => ({
  ...spec,
  frozen: { reason, message },
});
