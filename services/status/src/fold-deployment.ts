/**
 * The fleet's status for a hub Deployment, such that kubectl's own tests on it tell the truth.
 *
 * Counts are sums over the members that answer. Conditions are not worked out from the sums, which
 * one member's surplus could make up for another's lack: each must hold in every member.
 */
import { conditionOf, dateFindings, type Finding, type PlacementSpec, timestampOf } from "@skerry/api";
import { builtInTypes } from "@skerry/interpret";
import type { KubeObject } from "@skerry/kube";
import type { Assessment } from "./assess.ts";
import { type DeploymentStatus, looksRolledOut, readDeploymentStatus } from "./deployment-status.ts";
import { listMembers } from "./fold-placement.ts";

type Count = "replicas" | "updatedReplicas" | "readyReplicas" | "availableReplicas";
type Verdict = Omit<Finding, "type">;
type Decision = Pick<PlacementSpec, "frozen" | "unplaced" | "move">;

export function foldDeployment(
  source: KubeObject,
  decision: Decision,
  members: readonly Assessment[],
  now: Date,
): DeploymentStatus {
  const previous = readDeploymentStatus(source["status"]);
  const total = (count: Count, among = members) =>
    among.reduce((sum, { workload }) => sum + (workload?.status[count] ?? 0), 0);
  const acting = members.filter(({ workload }) => workload?.acted);
  const acted = members.length > 0 && acting.length === members.length;
  const rolledOut =
    acted && !decision.unplaced && !decision.move && members.every(({ state }) => state === "Ready");
  const lacking = members.map(
    ({ replicas = 0, workload }) => replicas - (workload?.status.availableReplicas ?? 0),
  );

  const counts = {
    observedGeneration: acted ? source.metadata.generation : previous.observedGeneration,
    replicas: total("replicas"),
    // A frozen copy is as updated as it was, until the source moves on.
    updatedReplicas: total(
      "updatedReplicas",
      previous.observedGeneration === source.metadata.generation ? members : acting,
    ),
    readyReplicas: total("readyReplicas"),
    availableReplicas: total("availableReplicas"),
    unavailableReplicas: lacking.reduce((sum, lack) => sum + Math.max(0, lack), decision.unplaced ?? 0),
  };
  // Duplicates add up to more than the spec asks for, so the sums can look done while a member is not.
  // The replicas that it lacks then count as ones that are still to be replaced.
  const observed = counts.observedGeneration === source.metadata.generation;
  const isWhole = rolledOut || (decision.frozen && counts.unavailableReplicas === 0);
  if (observed && !isWhole && looksRolledOut(counts, builtInTypes.read(source).replicas ?? 1)) {
    counts.replicas += Math.max(1, counts.unavailableReplicas);
  }

  const failing = members.filter((member) => holds(member, "ReplicaFailure") || isRefused(member));
  const findings: Finding[] = [
    { type: "Available", ...available(decision, members, builtInTypes.read(source).replicas ?? 1) },
    { type: "Progressing", ...progressing(decision, members, rolledOut) },
    ...(failing.length > 0
      ? [
          {
            type: "ReplicaFailure",
            status: "True",
            reason: "FailedCreate",
            message: listMembers(failing),
          } as const,
        ]
      : []),
  ];
  const conditions = dateFindings(findings, previous.conditions, now).map((condition) => {
    const before = conditionOf(previous.conditions, condition.type);
    const same = before?.reason === condition.reason && before.message === condition.message;
    return { ...condition, lastUpdateTime: same ? before.lastUpdateTime : timestampOf(now) };
  });
  return { ...counts, conditions };
}

function available(
  { frozen, unplaced, move }: Decision,
  members: readonly Assessment[],
  wanted: number,
): Verdict {
  const no = (message: string): Verdict => ({
    status: "False",
    reason: "MinimumReplicasUnavailable",
    message,
  });
  const lacking = members.filter((member) => member.replicas && !isAvailable(member));
  // Replicas that are on their way to a member are not missed while those that they replace still serve.
  const serving = members.reduce((sum, { workload }) => sum + (workload?.status.availableReplicas ?? 0), 0);
  const isCovered = ({ name }: Assessment) => serving >= wanted && move?.arriving?.includes(name);
  if (!lacking.every(isCovered)) return no(listMembers(lacking));
  if (unplaced) return no(`${unplaced} of the replicas have no place`);
  if (wanted > 0 && !members.some(({ replicas }) => replicas))
    return no(frozen?.message ?? "it runs in no member");
  return {
    status: "True",
    reason: "MinimumReplicasAvailable",
    message:
      lacking.length > 0
        ? "Its replicas serve from their old places during a move."
        : "Every member has minimum availability.",
  };
}

function progressing({ frozen }: Decision, members: readonly Assessment[], rolledOut: boolean): Verdict {
  if (frozen) return { status: "Unknown", ...frozen };
  if (rolledOut)
    return { status: "True", reason: "NewReplicaSetAvailable", message: "Every member has rolled out." };

  const because = (reason: string) =>
    members.filter(
      ({ workload }) =>
        workload?.acted && conditionOf(workload.status.conditions, "Progressing")?.reason === reason,
    );
  const overdue = because("ProgressDeadlineExceeded");
  const refused = members.filter(isRefused);
  if (overdue.length > 0)
    return { status: "False", reason: "ProgressDeadlineExceeded", message: listMembers(overdue) };
  if (refused.length > 0) return { status: "False", reason: "MemberRefused", message: listMembers(refused) };
  if (because("DeploymentPaused").length > 0) {
    return { status: "Unknown", reason: "DeploymentPaused", message: "Deployment is paused" };
  }
  const behind = members.filter(({ state }) => state !== "Ready");
  return { status: "True", reason: "ReplicaSetUpdated", message: listMembers(behind) };
}

const holds = ({ workload }: Assessment, type: string) =>
  conditionOf(workload?.status.conditions, type)?.status === "True";

/** A copy that was at zero replicas says Available until its controller has seen its new share. */
const isAvailable = (member: Assessment) =>
  holds(member, "Available") &&
  (member.workload?.acted || (member.workload?.status.availableReplicas ?? 0) > 0);

const isRefused = ({ state }: Assessment) => state === "Refused" || state === "Held" || state === "Conflict";
