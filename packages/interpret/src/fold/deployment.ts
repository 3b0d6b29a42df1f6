import { timestampOf } from "@skerry/api";
import { listAt } from "@skerry/kube";
import type { Fold } from "../interpreter.ts";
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

export const foldDeployment: Fold = (source, spread) => {
  const { parts, unplaced = 0, size, now } = spread;
  const { observedGeneration, updating, mustLookUnfinished, conditions } = rolloutOf(source, spread, TERMS);
  const count = counterOf(source, spread);
  const replicas = count.existing(["replicas"]);
  const updatedReplicas = count.achieved(["updatedReplicas"], updating);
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
