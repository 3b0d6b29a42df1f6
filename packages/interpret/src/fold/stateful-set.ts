import type { Fold, Part } from "../interpreter.ts";
import { countIn, textIn } from "../status-fields.ts";
import { counterOf } from "./counts.ts";
import { textsOf } from "./parts.ts";
import { PLAIN_TERMS, rolloutOf } from "./rollout.ts";

/**
 * Readers take a StatefulSet for done when its replicas are ready, and either all above its partition
 * are updated or, if it has none, its two revisions are the same.
 */
export const foldStatefulSet: Fold = (source, spread) => {
  const { parts, size } = spread;
  const rollout = rolloutOf(source, spread, PLAIN_TERMS);
  const { observedGeneration, updating, mustLookUnfinished, isWhole, conditions } = rollout;
  const count = counterOf(source, spread);
  const replicas = count.existing(["replicas"]);
  const due = size.asked - countIn(source, "spec", "updateStrategy", "rollingUpdate", "partition");
  const isRolling = textIn(source, "spec", "updateStrategy", "type") !== "OnDelete";

  let updatedReplicas = count.achieved(["updatedReplicas"], updating);
  // Each member keeps a partition of its own back, so their sum would never reach what is due of the whole.
  if (isWhole && isRolling && updating.length === parts.length)
    updatedReplicas = Math.max(updatedReplicas, Math.min(due, replicas));
  if (mustLookUnfinished) updatedReplicas = Math.min(updatedReplicas, Math.max(0, due - 1));
  // With no update due, readiness is all that is looked at.
  const mostReady = mustLookUnfinished && (due <= 0 || !isRolling) ? Math.max(0, size.asked - 1) : Infinity;

  // Overrides give each member revisions of its own. One that is still being updated stands for all.
  const behind = parts.filter(isBetweenRevisions);
  const [updateRevision] = textsOf(behind.length > 0 ? behind.slice(0, 1) : updating, "updateRevision");
  const settled = isWhole ? updateRevision : undefined;
  return {
    observedGeneration,
    replicas,
    readyReplicas: Math.min(count.achieved(["readyReplicas"]), mostReady),
    availableReplicas: Math.min(count.achieved(["availableReplicas"]), mostReady),
    currentReplicas: count.achieved(["currentReplicas"]),
    updatedReplicas,
    currentRevision: textIn(behind[0]?.status, "currentRevision") ?? settled,
    updateRevision,
    conditions,
  };
};

const isBetweenRevisions = ({ status }: Part) =>
  textIn(status, "currentRevision") !== textIn(status, "updateRevision");
