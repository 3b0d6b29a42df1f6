import { timestampOf } from "@skerry/api";
import { isRecord, listAt } from "@skerry/kube";
import type { Fold, Part, Spread } from "../interpreter.ts";
import { countIn, holdsIn, textIn } from "../status-fields.ts";
import { counterOf } from "./counts.ts";
import { hasActed } from "./parts.ts";
import { PLAIN_TERMS, rolloutOf, type Terms } from "./rollout.ts";

const TERMS: Terms = {
  underWay: "ReplicaSetUpdated",
  done: "NewReplicaSetAvailable",
  // A copy that was at zero replicas says Available until its controller has seen its new share.
  isAvailable: (part) =>
    holdsIn(part.status, "Available") && (hasActed(part) || countIn(part.status, "availableReplicas") > 0),
};

/** A staged copy has done what is asked of it for now. Its controller calls pods updated that are of any revision. */
function withStaging(spread: Spread): Spread {
  const { parts, release } = spread;
  if (!release) return spread;
  // Its run waits for replicas, and nobody should wait for that.
  if (spread.size.asked === 0 && !release.withheld) {
    const idle = (part: Part): Part =>
      part.state === "Staged" ? { ...part, state: "Ready", isCurrent: true } : part;
    return { ...spread, release: undefined, parts: parts.map(idle) };
  }
  const counted = (part: Part): Part => ({
    ...part,
    isCurrent: part.state === "Staged",
    status: isRecord(part.status)
      ? { ...part.status, updatedReplicas: release.updated.get(part.name) ?? 0 }
      : part.status,
  });
  return { ...spread, parts: parts.map((part) => (part.isCurrent ? part : counted(part))) };
}

export const foldDeployment: Fold = (source, reported) => {
  const spread = withStaging(reported);
  const { parts, unplaced = 0, size, now } = spread;
  const { observedGeneration, updating, mustLookUnfinished, conditions } = rolloutOf(source, spread, TERMS);
  const count = counterOf(source, spread);
  const replicas = count.existing(["replicas"]);
  // A run may count pods that the copies do not show, and the hub refuses more than there are replicas.
  const updatedReplicas = Math.min(count.achieved(["updatedReplicas"], updating), replicas);
  const availableReplicas = count.achieved(["availableReplicas"]);
  const lacking = parts.map((part) => (part.replicas ?? 0) - countIn(part.status, "availableReplicas"));
  const unavailableReplicas = count.shown(lacking.reduce((sum, lack) => sum + Math.max(0, lack), unplaced));

  // The sums can pass kubectl's test while a member is behind. What it lacks then counts as still to be replaced.
  const looksDone = updatedReplicas >= Math.max(size.asked, replicas) && availableReplicas >= updatedReplicas;
  const previous = listAt(source, "status", "conditions");
  return {
    observedGeneration,
    replicas: replicas + (mustLookUnfinished && looksDone ? Math.max(1, unavailableReplicas) : 0),
    updatedReplicas,
    readyReplicas: count.achieved(["readyReplicas"]),
    availableReplicas,
    unavailableReplicas,
    conditions: conditions.map((condition) => {
      const same = previous.find((before) =>
        (["type", "reason", "message"] as const).every(
          (key) => (textIn(before, key) ?? "") === condition[key],
        ),
      );
      return { ...condition, lastUpdateTime: textIn(same, "lastUpdateTime") ?? timestampOf(now) };
    }),
  };
};

export const foldReplicaSet: Fold = (source, spread) => {
  const { observedGeneration, mustLookUnfinished, conditions } = rolloutOf(source, spread, PLAIN_TERMS);
  const count = counterOf(source, spread);
  const replicas = count.existing(["replicas"]);
  const availableReplicas = count.achieved(["availableReplicas"]);
  const looksDone = replicas === spread.size.asked && availableReplicas >= replicas;
  return {
    observedGeneration,
    replicas: replicas + Number(mustLookUnfinished && looksDone),
    fullyLabeledReplicas: count.achieved(["fullyLabeledReplicas"]),
    readyReplicas: count.achieved(["readyReplicas"]),
    availableReplicas,
    conditions,
  };
};
