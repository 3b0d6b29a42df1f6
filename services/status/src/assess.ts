import {
  type Cluster,
  conditionOf,
  type CopyStatus,
  isAway,
  isDecidedFor,
  isDeployment,
  type Placement,
  type Share,
  type Withdrawal,
} from "@skerry/api";
import type { KubeObject } from "@skerry/kube";
import { type DeploymentStatus, looksRolledOut, readDeploymentStatus } from "./deployment-status.ts";
import type { Facts } from "./member-view.ts";

/** How one copy stands. */
export interface Assessment extends CopyStatus {
  readonly replicas?: number | undefined;
  /** False while an answer is on its way, when the state is not worth writing down. */
  readonly settled: boolean;
  /** The copy is the source's latest generation, as it was sent. */
  readonly current?: boolean;
  /** For a Deployment: the member's own status, and whether that is of the current copy. */
  readonly workload?: { readonly status: DeploymentStatus; readonly acted: boolean } | undefined;
}

export interface Subject {
  readonly source: KubeObject | undefined;
  readonly placement: Placement;
  readonly hubId: string;
}

type Standing = Pick<Assessment, "state" | "message" | "settled" | "current">;

const PENDING: Standing = { state: "Pending", settled: false };

export function assessShare(
  subject: Subject,
  share: Share,
  cluster: Cluster | undefined,
  facts: Facts,
): Assessment {
  if (!cluster || isAway(cluster)) return { ...share, ...unreachable(cluster) };

  const standing = standingOf(subject, share, facts);
  if (!isDeployment(subject.placement.spec.resource)) return { ...share, ...standing };

  const copy = facts.seen?.copy?.marks?.hub === subject.hubId ? facts.seen.copy : undefined;
  if (!facts.seen) return { ...share, ...(standing.current ? PENDING : standing), settled: false };
  const sent = facts.outcome?.state === "Applied" ? facts.outcome : undefined;
  const intact =
    copy && !copy.deleting && copy.marks?.digest === sent?.digest && copy.fingerprint === sent?.fingerprint;

  const status = readDeploymentStatus(copy?.status);
  const acted = Boolean(
    standing.current && intact && (status.observedGeneration ?? 0) >= (copy.generation ?? 1),
  );
  const workload = copy && { status, acted };
  if (!standing.current) return { ...share, ...standing, workload };
  if (!intact) return { ...share, ...PENDING, workload };
  return { ...share, ...standing, ...progressOf(status, acted, share.replicas ?? 0), workload };
}

export function assessWithdrawal(
  withdrawal: Withdrawal,
  cluster: Cluster | undefined,
  { outcome }: Facts,
): Assessment {
  const name = withdrawal.cluster;
  if (!cluster || isAway(cluster)) return { name, ...unreachable(cluster), state: "Removing" };

  const answer = outcome?.digest === withdrawal.id ? outcome : undefined;
  const message = answer && "message" in answer ? answer.message : undefined;
  return { name, state: "Removing", message, settled: answer?.state === "Refused" };
}

function standingOf({ source, placement }: Subject, share: Share, { order, outcome }: Facts): Standing {
  if (placement.spec.frozen) return { state: "Frozen", settled: true };
  if (order?.action === "hold") return { state: "Frozen", message: order.reason, settled: false };

  const isLatest =
    source &&
    order?.action === "apply" &&
    isDecidedFor(placement, source) &&
    order.basis.uid === source.metadata.uid &&
    order.basis.generation === source.metadata.generation &&
    order.basis.replicas === share.replicas;
  if (!isLatest || outcome?.digest !== order.digest) return PENDING;

  switch (outcome.state) {
    case "Applied":
      return { state: "Applied", message: outcome.message, settled: true, current: true };
    case "Refused":
    case "Conflict":
      return { state: outcome.state, message: outcome.message, settled: true };
    case "Waiting":
      return { ...PENDING, message: outcome.message };
    case "Ahead":
      return {
        ...PENDING,
        message: `the copy is of version ${outcome.version}, newer than ${order.version}`,
      };
    case "Removed":
      return PENDING;
  }
}

function progressOf(
  status: DeploymentStatus,
  acted: boolean,
  replicas: number,
): Pick<Standing, "state" | "message"> {
  if (status.observedGeneration === undefined) return { state: "Applied" };
  if (acted && looksRolledOut(status, replicas) && status.replicas === replicas) return { state: "Ready" };

  const failure = conditionOf(status.conditions, "ReplicaFailure");
  const progress = conditionOf(status.conditions, "Progressing");
  const stalled = progress?.status === "False" ? progress.message : undefined;
  return { state: "Progressing", message: failure?.status === "True" ? failure.message : stalled };
}

function unreachable(cluster: Cluster | undefined): Standing {
  const message = cluster
    ? conditionOf(cluster.status?.conditions, "Ready")?.message
    : "it is no longer a member";
  return { state: "Unreachable", message, settled: true };
}
