import {
  type Cluster,
  compareVersions,
  conditionOf,
  type CopyStatus,
  isDeployment,
  type Placement,
  type Share,
  type Withdrawal,
} from "@skerry/api";
import { editionOf, isDecidedFor, type Reading } from "@skerry/interpret";
import { type DeploymentStatus, looksRolledOut, readDeploymentStatus } from "./deployment-status.ts";
import type { Facts } from "./member-view.ts";

/** The member holds a newer version than the latest that it was sent. */
export interface Ahead {
  readonly held: string;
  readonly sent: string;
}

/** How one copy stands. */
export interface Assessment extends CopyStatus {
  readonly replicas?: number | undefined;
  /** False while an answer is on its way, when the state is not worth writing down. */
  readonly settled: boolean;
  readonly ahead?: Ahead | undefined;
  /** Of the replicas that were sent without room, those that still have none. */
  readonly cramped?: number | undefined;
  /** For a Deployment: the member's own status, and whether that is of the source as it is now. */
  readonly workload?: { readonly status: DeploymentStatus; readonly acted: boolean } | undefined;
}

export interface Subject {
  readonly source: Reading | undefined;
  readonly clusterOf: (name: string) => Cluster | undefined;
  readonly placement: Placement;
  readonly hubId: string;
}

type Standing = Pick<Assessment, "state" | "message" | "settled" | "ahead">;

const PENDING: Standing = { state: "Pending", settled: false };

/** `absence` is why the member is away, if it is. What it said before then counts for nothing. */
export function assessShare(
  subject: Subject,
  share: Share,
  absence: string | undefined,
  facts: Facts,
): Assessment {
  if (absence !== undefined) return { ...share, state: "Unreachable", message: absence, settled: true };

  const standing = standingOf(subject, share, facts);
  if (!isDeployment(subject.placement.spec.resource)) return { ...share, ...standing };
  if (!facts.seen)
    return { ...share, ...(standing.state === "Applied" ? PENDING : standing), settled: false };

  const { copy } = facts.seen;
  if (copy?.marks?.hub !== subject.hubId) return { ...share, ...standing };
  const status = readDeploymentStatus(copy.status);
  if (standing.state !== "Applied") return { ...share, ...standing, workload: { status, acted: false } };

  const acted = (status.observedGeneration ?? 0) >= (copy.generation ?? 1);
  return {
    ...share,
    ...standing,
    ...progressOf(
      status,
      acted,
      (facts.outcome?.state === "Applied" ? facts.outcome.replicas : undefined) ?? share.replicas ?? 0,
    ),
    workload: { status, acted },
  };
}

export function assessWithdrawal(
  { cluster: name, id }: Withdrawal,
  absence: string | undefined,
  { order, outcome }: Facts,
): Assessment {
  if (absence !== undefined) return { name, state: "Removing", message: absence, settled: true };

  const answer = outcome?.digest === id ? outcome : undefined;
  return {
    name,
    state: "Removing",
    message: answer && "message" in answer ? answer.message : undefined,
    settled: answer?.state === "Refused",
    ahead: aheadOf(order, answer),
  };
}

function standingOf(
  { source, placement, clusterOf }: Subject,
  share: Share,
  { order, outcome, seen }: Facts,
): Standing {
  if (order?.action === "hold" && order.state) {
    const drift = order.state === "Suspended" && outcome?.state === "Suspended" ? outcome.drift : undefined;
    return { state: drift ? "Drifted" : order.state, message: drift ?? order.reason, settled: true };
  }
  if (placement.spec.frozen) return { state: "Frozen", settled: true };
  if (order?.action === "hold") return { state: "Frozen", message: order.reason, settled: false };

  const isLatest =
    source &&
    order?.action === "apply" &&
    isDecidedFor(placement, source) &&
    order.basis.edition === editionOf(source, placement.spec, clusterOf(share.name)) &&
    order.basis.replicas === share.replicas;
  if (!isLatest || outcome?.digest !== order.digest) return PENDING;

  switch (outcome.state) {
    case "Applied": {
      // Sync said so once. The watcher says whether it still holds.
      const { copy } = seen ?? {};
      const intact =
        copy?.fingerprint === outcome.fingerprint &&
        !copy?.deleting &&
        (!copy || copy.marks?.digest === order.digest);
      return !seen || intact ? { state: "Applied", message: outcome.message, settled: true } : PENDING;
    }
    case "Gone":
      return { state: "Applied", settled: true };
    case "Held":
    case "Refused":
    case "Conflict":
      return { state: outcome.state, message: outcome.message, settled: true };
    case "Waiting":
      return { ...PENDING, message: outcome.message };
    case "Ahead":
      return { ...PENDING, ahead: aheadOf(order, outcome) };
    case "Suspended":
    case "Removed":
      return PENDING;
  }
}

/** The same content may have been sent again since that answer, under a later version. */
function aheadOf(order: Facts["order"], outcome: Facts["outcome"]): Ahead | undefined {
  if (!order || outcome?.state !== "Ahead" || compareVersions(outcome.version, order.version) <= 0)
    return undefined;
  return { held: outcome.version, sent: order.version };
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
