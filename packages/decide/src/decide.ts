import { bind, isKeptOnHub, isNamespace, isOver, type PlacementSpec, POLICY_LABEL } from "@skerry/api";
import { follows, type Reading } from "@skerry/interpret";
import { overridesFor } from "./applied-overrides.ts";
import { decideByPolicy } from "./by-policy.ts";
import { dependenciesIn } from "./dependencies.ts";
import { amongMembers, isLeftBehind, ownPartOf, withFollowing, withoutPolicy } from "./following.ts";
import { type Following, UNLED } from "./leaders.ts";
import type { Replies } from "./place/consultation.ts";
import { runOf } from "./run.ts";
import { type Decided, type Decision, freeze, type Situation, startingPoint } from "./situation.ts";
import { withSuspension } from "./suspension.ts";
import { withdrawalsAfter } from "./withdrawals.ts";

/**
 * The Placement that a living object should have. Fed its own result, it returns it unchanged.
 * Only a decision that succeeds withdraws a copy; any other freezes them all.
 */
export function decide(situation: Situation, replies: Replies = new Map()): Decision {
  const reading = situation.types.read(situation.source);
  const before = startingPoint(situation);
  before.run = runOf(reading, before, situation);

  const decision = decideMembers(reading, before, situation, replies);
  if (decision.kind !== "decided" || !decision.spec) return decision;
  const frozen = ({ reason, message }: { reason: string; message: string }): Decided => ({
    ...decision,
    spec: withSuspension(freeze(before, reason, message), situation),
  });
  if (decision.spec.frozen) return frozen(decision.spec.frozen);
  const overriding = overridesFor(before, situation);
  // Nothing is rendered for an object that is being withdrawn from its last member.
  const isWithdrawn = !decision.spec.policy && decision.spec.clusters.length === 0;
  if (overriding.kind === "impossible" && !isWithdrawn) return frozen(overriding);
  const { overrides, recheckAt = Infinity } = overriding.kind === "impossible" ? {} : overriding;

  const spec = withSuspension(
    Object.assign(decision.spec, {
      inputs: reading.inputs,
      overrides,
      run: runOf(reading, { ...decision.spec, run: before.run }, situation),
      withdrawals: withdrawalsAfter(before, decision.spec, situation),
    }),
    situation,
  );
  const isSpent = !spec.policy && !spec.withdrawals && !spec.departed && spec.clusters.length === 0;
  if (isSpent && !isNamespace(reading.object)) return { kind: "decided", spec: undefined };

  spec.dependencies = dependenciesIn(reading, spec, before, situation);
  return { ...decision, spec, recheckAt: Math.min(decision.recheckAt ?? Infinity, recheckAt) };
}

/** The members that its policy chooses, and those where something depends on it. */
function decideMembers(
  reading: Reading,
  before: PlacementSpec,
  situation: Situation,
  replies: Replies,
): Decision {
  const { source, previous, policies, fleet, world, withdraw } = situation;
  const { resource, departed } = before;
  const decided = (spec: PlacementSpec | undefined): Decided => ({ kind: "decided", spec });

  if (isNamespace(source))
    return decided({ resource, departed, clusters: fleet.map(({ metadata: { name } }) => ({ name })) });
  if (isKeptOnHub(source)) return decided(previous && { resource, clusters: [] });

  const own = ownPartOf(before);
  const led = amongMembers(world.following(), fleet);
  const following = led === UNLED || follows(reading, policies) ? stillDue(led, before) : UNLED;
  const binding = bind(source, policies);
  if (binding.kind !== "bound" && withdraw) {
    const left = { resource, clusters: [] };
    return decided(
      withFollowing(
        left,
        { ...before, following: undefined },
        { ...following, kept: following.bound, departed: UNLED.departed },
        reading,
      ),
    );
  }
  if (binding.kind === "missing")
    return decided(
      freeze(
        before,
        "PolicyNotFound",
        `the label ${POLICY_LABEL} names ${binding.name}, which does not exist`,
      ),
    );
  if (binding.kind === "unbound") {
    const asked = isLeftBehind(before, led) ? { ...following, isFrozen: true } : following;
    const spec = withoutPolicy(own, before, asked, reading);
    return decided(spec.frozen && !previous ? undefined : spec);
  }

  if (binding.policy.spec.mode === "Divide" && isUncounted(reading, own)) {
    const message = `nothing says any longer where a ${source.kind} has its replicas: restore its ResourceType or scale subresource, or set mode: Duplicate`;
    return decided(freeze(before, "ReplicasUnknown", message));
  }
  const decision = decideByPolicy(binding.policy, situation, own, replies);
  if (decision.kind !== "decided" || !decision.spec || decision.spec.frozen) return decision;
  // Work that is done is not done again elsewhere, whatever becomes of the policy or the fleet.
  const spec = isOver(own)
    ? { ...decision.spec, clusters: own.clusters, move: undefined, reason: own.reason }
    : decision.spec;
  return { ...decision, spec: withFollowing(spec, before, following, reading) };
}

/** Work that is done is not done again where its leader goes next. */
function stillDue(following: Following, before: PlacementSpec): Following {
  if (following.wanted.size === 0 || !isOver(before)) return following;
  return { ...following, wanted: new Set(before.clusters.map(({ name }) => name)) };
}

/** It was divided, and each member would now be sent the whole count. */
const isUncounted = ({ type }: Reading, { clusters }: PlacementSpec) =>
  type.crd !== undefined && !type.replicas && clusters.some(({ replicas }) => replicas !== undefined);
