/**
 * The API server holds a Job's status to a state machine (`ValidateJobStatusUpdate`): no count of ended
 * pods falls, the start time changes only while it is suspended, an end is never taken back, has no
 * pod left, and comes with the condition that announces it. So each status is built on the last.
 */
import { timestampOf } from "@skerry/api";
import { isRecord, type KubeObject, listAt, valueAt } from "@skerry/kube";
import type { Fold, Part, Status } from "../interpreter.ts";
import { conditionIn, countIn, holdsIn, textIn } from "../status-fields.ts";
import { indexesIn } from "./indexes.ts";
import { inAll, isKnown, listMembers, sumOf, textsOf } from "./parts.ts";

export const foldJob: Fold = (source, { parts, now }) => {
  const { spec, status: previous } = source;
  if (isRecord(previous) && (holdsIn(previous, "Complete") || holdsIn(previous, "Failed"))) return previous;

  const unended = parts.filter(({ state }) => state !== "Complete" && state !== "Failed");
  const failure = failureOf(previous, parts);
  // The outcome is certain, so a member that is silent or never took the Job does not put the end off.
  const isFailed = failure !== undefined && !unended.some(isKnown);
  const isComplete = !failure && inAll(parts, ({ state }) => state === "Complete");
  const isOver = isFailed || isComplete;
  const isSuspended = valueAt(spec, "suspend") === true && inAll(unended, saysSuspended);

  const started = textsOf(
    parts.filter((part) => !saysSuspended(part)),
    "startTime",
  )[0];
  const running = isSuspended ? undefined : (textIn(previous, "startTime") ?? started);
  const startTime =
    running ?? (isOver ? (textIn(source, "metadata", "creationTimestamp") ?? timestampOf(now)) : undefined);
  const ended = textsOf(parts, "completionTime").at(-1) ?? timestampOf(now);

  const holding = (type: string, cause: { reason: string; message: string }) =>
    listAt(previous, "conditions").find(
      (one) => textIn(one, "type") === type && textIn(one, "status") === "True",
    ) ?? {
      type,
      status: "True",
      ...cause,
      lastProbeTime: timestampOf(now),
      lastTransitionTime: timestampOf(now),
    };
  const success = { reason: "CompletionsReached", message: "It has completed in every member." };
  const active = sumOf(unended, "active");
  return {
    startTime,
    // The members' clocks may differ.
    completionTime: !isComplete ? undefined : startTime && startTime > ended ? startTime : ended,
    active,
    ready: Math.min(active, sumOf(unended, "ready")),
    terminating: sumOf(unended, "terminating"),
    ...endedPodsOf(source, parts, isComplete, failure !== undefined),
    ...indexesOf(source, parts),
    conditions: [
      // It is removed, and not made False, because Argo CD takes one that is False for success.
      ...(isSuspended ? [holding("Suspended", { reason: "JobSuspended", message: "Job suspended" })] : []),
      ...(failure ? [holding("FailureTarget", failure)] : []),
      ...(isFailed ? [holding("Failed", failure)] : []),
      ...(isComplete ? [holding("SuccessCriteriaMet", success), holding("Complete", success)] : []),
    ],
  };
};

const saysSuspended = ({ status }: Part) => holdsIn(status, "Suspended");

function failureOf(previous: unknown, parts: readonly Part[]) {
  const known = conditionIn(previous, "FailureTarget");
  if (known?.status === "True") return { reason: known.reason, message: known.message };

  const causeIn = ({ status }: Part) =>
    [conditionIn(status, "Failed"), conditionIn(status, "FailureTarget")].find(
      (one) => one?.status === "True",
    );
  const failing = parts.filter((part) => part.state === "Failed" || causeIn(part));
  if (!failing[0]) return undefined;
  const message = listMembers(
    failing.map((part) => ({ ...part, message: causeIn(part)?.message || part.message })),
  );
  return { reason: causeIn(failing[0])?.reason || "MemberFailed", message };
}

/**
 * Helm 3 judges a Job by these two counts alone, and each member has completions and a back-off limit
 * of its own. So the sums are kept from passing for an end that has not come.
 */
function endedPodsOf(
  source: KubeObject,
  parts: readonly Part[],
  isComplete: boolean,
  isFailing: boolean,
): Status {
  const { spec, status: previous } = source;
  const limit = (field: string) => (valueAt(spec, field) === undefined ? Infinity : countIn(spec, field));
  const total = (field: string, most: number) =>
    Math.max(countIn(previous, field), Math.min(sumOf(parts, field), most));
  // A status that was too large for the Placement is gone with its copy.
  const least = isComplete && !parts.every(isKnown) ? countIn(spec, "completions") : 0;
  return {
    succeeded: Math.max(least, total("succeeded", isComplete ? Infinity : limit("completions") - 1)),
    failed: total("failed", isFailing ? Infinity : limit("backoffLimit")),
  };
}

/** An Indexed Job is never divided. An index is complete when it is everywhere, and failed when it is anywhere. */
function indexesOf({ spec, status: previous }: KubeObject, parts: readonly Part[]): Status {
  if (valueAt(spec, "completionMode") !== "Indexed") return {};
  const statuses = parts.length > 0 ? parts.map(({ status }) => status ?? previous) : [previous];
  const sets = (field: string) => statuses.map((status) => textIn(status, field) ?? "");
  const limit = countIn(spec, "completions");
  const canFail = valueAt(spec, "backoffLimitPerIndex") !== undefined;
  return {
    completedIndexes: indexesIn(sets("completedIndexes"), statuses.length, limit),
    failedIndexes: canFail ? indexesIn(sets("failedIndexes"), 1, limit) : undefined,
  };
}
