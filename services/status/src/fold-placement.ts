import { dateFindings, type Finding, type Placement, type PlacementStatus } from "@skerry/api";
import type { Assessment } from "./assess.ts";

/** A message names this many members, so that its size does not grow with the fleet. */
const MAX_NAMED = 3;

const WORST_FIRST = [
  "Refused",
  "Held",
  "Conflict",
  "Unreachable",
  "Drifted",
  "Suspended",
  "Frozen",
  "Removing",
  "Pending",
] as const;

export function foldPlacement(
  placement: Placement,
  members: readonly Assessment[],
  now: Date,
): PlacementStatus {
  const observedGeneration = placement.metadata.generation;
  const findings = [scheduled(placement), applied(placement, members), ...fits(placement, members)];
  const summary = members.map(({ name, replicas, state }) =>
    replicas === undefined ? `${name}:${state}` : `${name}=${replicas}:${state}`,
  );
  return {
    observedGeneration,
    summary: summary.join(" "),
    clusters: members.map(({ name, state, message }) => ({ name, state, message })),
    conditions: dateFindings(
      findings.map((finding) => ({ ...finding, observedGeneration })),
      placement.status?.conditions,
      now,
    ),
  };
}

export function listMembers(members: readonly Assessment[]): string {
  const named = members.slice(0, MAX_NAMED).map(({ name, state, message }) => `${name}: ${message ?? state}`);
  return [...named, ...(members.length > MAX_NAMED ? [`and ${members.length - MAX_NAMED} more`] : [])].join(
    "; ",
  );
}

function scheduled({ spec }: Placement): Finding {
  const type = "Scheduled";
  const { frozen, held, unplaced, move, policy, warnings = [] } = spec;
  if (frozen) return { type, status: "False", ...frozen };
  const say = (status: Finding["status"], reason: string, ...first: string[]): Finding => ({
    type,
    status,
    reason,
    message: [...first, ...warnings].join("; "),
  });
  if (held)
    return say(
      "False",
      "AwaitingApproval",
      `the edit of ${held} withdraws too many workloads: run \`skerry approve\`, or undo it`,
    );
  if (unplaced) {
    const shortfall = `no member may take ${unplaced} of the replicas: see the weights and maxReplicas in spec.clusters, and the members' taints`;
    return say(
      "False",
      "ReplicasUnplaced",
      shortfall,
      ...(move ? ["those that run stay where they are"] : []),
    );
  }
  if (move) return say("True", "Moving", "its old places are kept until the new ones are ready");
  if (policy && (policy.latestGeneration ?? policy.generation) !== policy.generation) {
    return say(
      "True",
      "PolicyDeferred",
      `generation ${policy.generation} of the policy is applied, and ${policy.latestGeneration} waits for the object's next change`,
    );
  }
  return say("True", "Scheduled");
}

/** There is no such condition for a workload that had room. */
function fits({ spec }: Placement, members: readonly Assessment[]): Finding[] {
  const type = "Fits";
  if (!spec.beyondRoom) return [];
  const cramped = members.flatMap((member) =>
    member.cramped ? [{ ...member, message: `no room for ${member.cramped} of its replicas` }] : [],
  );
  if (cramped.length === 0) return [{ type, status: "True", reason: "RoomFound", message: "" }];
  return [
    {
      type,
      status: "False",
      reason: "NoRoom",
      message: `${listMembers(cramped)}; they were sent for an autoscaler to act on`,
    },
  ];
}

function applied({ spec: { frozen } }: Placement, members: readonly Assessment[]): Finding {
  const type = "Applied";
  if (frozen) return { type, status: "False", reason: "Frozen", message: frozen.message };
  const behind = WORST_FIRST.flatMap((state) => members.filter((member) => member.state === state));
  return behind[0]
    ? { type, status: "False", reason: behind[0].state, message: listMembers(behind) }
    : { type, status: "True", reason: "Applied", message: "" };
}
