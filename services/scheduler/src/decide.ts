import {
  type AppliedPolicy,
  bind,
  type Cluster,
  contentHashOf,
  DEFAULT_PROFILE,
  holdsData,
  isNamespace,
  type PlacementSpec,
  podNeedsOf,
  type Policy,
  POLICY_LABEL,
  replicasOf,
  type SchedulerProfile,
  schedulingInputsOf,
  type Share,
} from "@skerry/api";
import type { KubeObject } from "@skerry/kube";
import { isDeferred, isRedivided, lagging, latestOf } from "./applied-policy.ts";
import { editBehind } from "./edit.ts";
import { stepTowards } from "./move.ts";
import type { Question, Replies } from "./place/consultation.ts";
import { motiveOf, rootOf } from "./place/mobility.ts";
import { type Placed, place } from "./place/place.ts";
import type { Member, Request } from "./plugins/plugin.ts";
import { DEFAULTS, profileOf } from "./plugins/profile.ts";
import { byName, indexByName, regroup, unlessEmpty } from "./shares.ts";
import { workloadOf } from "./workload.ts";
import type { Edit, World } from "./world.ts";

export interface Situation {
  readonly source: KubeObject;
  /** What was last decided for it. */
  readonly previous: PlacementSpec | undefined;
  readonly policies: readonly Policy[];
  readonly profiles: readonly SchedulerProfile[];
  readonly fleet: readonly Cluster[];
  readonly world: World;
  /** `skerry rebalance` asked for a fresh division. */
  readonly rebalance: boolean;
  /** The edit that `skerry approve` let through. */
  readonly approved: string | undefined;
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

/**
 * The Placement that a living object should have. Fed its own result, it returns it unchanged.
 * Only a decision that succeeds withdraws a copy; any other freezes them all.
 */
export function decide(situation: Situation, replies: Replies = new Map()): Decision {
  const { source, previous, policies, fleet, world } = situation;
  const before = startingPoint(situation);
  const decided = (spec: PlacementSpec | undefined): Decided => ({ kind: "decided", spec });

  if (isNamespace(source)) {
    return decided(
      withClusters(before, situation, { clusters: fleet.map(({ metadata: { name } }) => ({ name })) }),
    );
  }
  const binding = bind(source, policies);
  if (binding.kind === "missing") {
    return decided(
      freeze(
        before,
        "PolicyNotFound",
        `the label ${POLICY_LABEL} names ${binding.name}, which does not exist`,
      ),
    );
  }
  if (binding.kind === "unbound") {
    const last = before.policy ? `; it was last placed by ${before.policy.kind} ${before.policy.name}` : "";
    return decided(previous && freeze(before, "NoPolicy", `no policy selects the object${last}`));
  }

  const { policy } = binding;
  const latest = latestOf(policy);
  const waits = !situation.rebalance && isDeferred(latest, before, source);
  const attempt = { situation, before, policy, replies };
  const decision = decideUnder(waits ? lagging(before.policy, latest) : latest, attempt);

  const { edit } = decision;
  const isHeld =
    decision.kind === "decided" &&
    edit &&
    edit.name !== situation.approved &&
    (edit.name === before.held || world.isLarge(edit));
  return isHeld ? { ...decideUnder(lagging(before.policy, latest), attempt, edit.name), edit } : decision;
}

export function startingPoint({ source, previous, fleet }: Situation): PlacementSpec {
  const resource = { apiVersion: source.apiVersion, kind: source.kind, name: source.metadata.name };
  return regroup({ clusters: [], ...previous, resource }, fleet);
}

export const freeze = (spec: PlacementSpec, reason: string, message: string): PlacementSpec => ({
  ...spec,
  frozen: { reason, message },
});

interface Attempt {
  readonly situation: Situation;
  readonly before: PlacementSpec;
  readonly policy: Policy;
  readonly replies: Replies;
}

function decideUnder(applied: AppliedPolicy, attempt: Attempt, held?: string): Decision {
  const { situation, before, policy, replies } = attempt;
  const { source, fleet, world, profiles } = situation;
  const { rules } = applied;
  const frozen = (reason: string, message: string) =>
    freeze(before, reason, `${applied.kind} ${applied.name}: ${message}`);

  const named = profiles.find(
    ({ metadata }) => metadata.name === (rules.schedulerProfile ?? DEFAULT_PROFILE),
  );
  if (!named && rules.schedulerProfile) {
    return {
      kind: "decided",
      spec: frozen(
        "ProfileNotFound",
        `spec.schedulerProfile names ${rules.schedulerProfile}, which does not exist`,
      ),
    };
  }
  const workload = workloadOf(source);
  const motive = motiveOf(workload, rules, {
    edit: isRedivided(before.policy, applied),
    rebalance: situation.rebalance,
  });
  const profile = profileOf(named?.spec ?? DEFAULTS);
  const request: Request = {
    workload,
    rules,
    profile,
    fleet,
    world,
    before,
    motive,
    held: held !== undefined,
  };

  const answer = place(request, replies);
  const grounds = { edit: editBehind(answer, request, policy), trace: { request, members: answer.members } };
  switch (answer.kind) {
    case "ask":
      return { ...grounds, kind: "ask", question: answer.question, request };
    case "counting":
      return { ...grounds, kind: "counting" };
    case "impossible":
      return { ...grounds, kind: "decided", spec: frozen(answer.reason, answer.message) };
    case "placed": {
      const spec = Object.assign(withAnswer(answer, request, attempt), { policy: applied, held });
      return { kind: "decided", spec, recheckAt: answer.recheckAt, ...grounds };
    }
  }
}

function withAnswer(answer: Placed, request: Request, { situation, before, policy }: Attempt): PlacementSpec {
  const { source, world } = situation;
  const { shares, divided, evicted, notes } = answer;
  const chosen = indexByName(shares);
  const staying = (holdsData(source) ? before.clusters : [])
    .filter(({ name }) => !chosen.has(name))
    .map(({ name }): Share => ({ name, replicas: divided ? 0 : replicasOf(source) }));

  const step = stepTowards([...shares, ...staying].sort(byName), before, {
    divided,
    evicted,
    unplaced: notes.unplaced ?? 0,
    readyIn: (member) => world.readyIn(member),
    isNeededIn: (member) => !request.workload.runsPods && world.isNeededIn(member, policy),
  });
  return Object.assign(withClusters(before, situation, step), notes, {
    content: policy.spec.applyPolicy === "ApplyLater" ? contentHashOf(source) : undefined,
    // Replicas with claims that were replaced are not counted again: they could not be moved back.
    departed:
      divided && request.workload.mobility === "claims" && !rootOf(request)
        ? before.departed?.map(({ name }) => ({ name, replicas: 0 }))
        : before.departed,
    needs: podNeedsOf(source)?.digest,
    warnings: unlessEmpty([
      ...(notes.warnings ?? []),
      ...staying.map(({ name }) => `it stays in ${name}, where deleting it would delete data`),
    ]),
  });
}

function withClusters(
  before: PlacementSpec,
  { source, withdrawalId: id }: Situation,
  step: Pick<PlacementSpec, "clusters" | "move">,
): PlacementSpec {
  const chosen = indexByName(step.clusters);
  const leaving = before.clusters.filter(({ name }) => !chosen.has(name));
  return {
    clusters: step.clusters,
    move: step.move,
    resource: before.resource,
    inputs: schedulingInputsOf(source),
    withdrawals: unlessEmpty([
      ...(before.withdrawals ?? []).filter(({ cluster }) => !chosen.has(cluster)),
      ...leaving.map(({ name }) => ({ cluster: name, action: "Delete" as const, id })),
    ]),
    departed: before.departed,
  };
}
