import {
  type AppliedPolicy,
  DEFAULT_PROFILE,
  holdsData,
  type PlacementSpec,
  type Policy,
  type Share,
} from "@skerry/api";
import { contentHashOf } from "@skerry/interpret";
import { byName, unlessEmpty } from "@skerry/kube";
import { isDeferred, isRedivided, lagging, latestOf } from "./applied-policy.ts";
import { editBehind } from "./edit.ts";
import { stepTowards } from "./move.ts";
import type { Replies } from "./place/consultation.ts";
import { motiveOf, rootOf } from "./place/mobility.ts";
import { type Placed, place } from "./place/place.ts";
import type { Request } from "./plugins/plugin.ts";
import { DEFAULTS, profileOf } from "./plugins/profile.ts";
import { indexByName } from "./shares.ts";
import { type Decision, freeze, type Situation } from "./situation.ts";
import { workloadOf } from "./workload.ts";

/** Where a policy sends an object, given what it had by a policy before. */
export function decideByPolicy(
  policy: Policy,
  situation: Situation,
  before: PlacementSpec,
  replies: Replies,
): Decision {
  const { source, types, world } = situation;
  const latest = latestOf(policy);
  const waits = !situation.rebalance && isDeferred(latest, before, types.read(source));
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

interface Attempt {
  readonly situation: Situation;
  readonly before: PlacementSpec;
  readonly policy: Policy;
  readonly replies: Replies;
}

function decideUnder(applied: AppliedPolicy, attempt: Attempt, held?: string): Decision {
  const { situation, before, policy, replies } = attempt;
  const { source, types, fleet, world, profiles } = situation;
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
  const workload = workloadOf(types.read(source));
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
  const { reading } = request.workload;
  const { shares, divided, evicted, notes } = answer;
  const chosen = indexByName(shares);
  const staying = (holdsData(source) ? before.clusters : [])
    .filter(({ name }) => !chosen.has(name))
    .map(({ name }): Share => ({ name, replicas: divided ? 0 : reading.replicas }));

  const step = stepTowards([...shares, ...staying].sort(byName), before, {
    divided,
    evicted,
    unplaced: notes.unplaced ?? 0,
    readyIn: (member) => world.readyIn(member),
    ceilingIn: (member) => world.ceilingIn(member),
    isNeededIn: (member) => !request.workload.runsPods && world.isNeededIn(member, policy),
  });
  return Object.assign(step, notes, {
    resource: before.resource,
    content: policy.spec.applyPolicy === "ApplyLater" ? contentHashOf(source) : undefined,
    // Replicas with claims that were replaced are not counted again: they could not be moved back.
    departed:
      divided && request.workload.mobility === "claims" && !rootOf(request)
        ? before.departed?.map(({ name }) => ({ name, replicas: 0 }))
        : before.departed,
    needs: reading.needs?.digest,
    warnings: unlessEmpty([
      ...(notes.warnings ?? []),
      ...staying.map(({ name }) => `it stays in ${name}, where deleting it would delete data`),
    ]),
  });
}
