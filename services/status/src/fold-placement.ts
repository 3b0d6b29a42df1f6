import { dateFindings, type Finding, type Placement, type PlacementStatus } from "@skerry/api";
import type { Assessment } from "./assess.ts";

/** A message names this many members, so that its size does not grow with the fleet. */
const MAX_NAMED = 3;

const WORST_FIRST = ["Refused", "Conflict", "Unreachable", "Frozen", "Removing", "Pending"] as const;

export function foldPlacement(
  placement: Placement,
  members: readonly Assessment[],
  now: Date,
): PlacementStatus {
  const observedGeneration = placement.metadata.generation;
  const findings = [scheduled(placement), applied(placement, members)];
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

function scheduled({ spec: { frozen, unplaced, warnings = [] } }: Placement): Finding {
  const type = "Scheduled";
  if (frozen) return { type, status: "False", ...frozen };
  if (!unplaced) return { type, status: "True", reason: "Scheduled", message: warnings.join("; ") };
  const shortfall = `the weights and maxReplicas in spec.clusters leave no place for ${unplaced} of the replicas`;
  return { type, status: "False", reason: "ReplicasUnplaced", message: [shortfall, ...warnings].join("; ") };
}

function applied({ spec: { frozen } }: Placement, members: readonly Assessment[]): Finding {
  const type = "Applied";
  if (frozen) return { type, status: "False", reason: "Frozen", message: frozen.message };
  const behind = WORST_FIRST.flatMap((state) => members.filter((member) => member.state === state));
  return behind[0]
    ? { type, status: "False", reason: behind[0].state, message: listMembers(behind) }
    : { type, status: "True", reason: "Applied", message: "" };
}
