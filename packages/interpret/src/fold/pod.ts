/** A Pod shows its copy that fares worst. Addresses mean nothing outside a member, and are left out. */
import { isRecord, type KubeObject, listAt, valueAt } from "@skerry/kube";
import type { Fold, Part, Status } from "../interpreter.ts";
import { countIn, holdsIn, textIn } from "../status-fields.ts";
import { foldConditions } from "./conditions.ts";
import { inAll, isKnown, listMembers, observedGenerationOf, textsOf } from "./parts.ts";

const WORST_FIRST = ["Failed", "Pending", "Running", "Succeeded"];
const SHOWN = ["name", "state", "lastState", "started", "restartCount", "image", "imageID"];

export const foldPod: Fold = (source, spread) => {
  const { parts } = spread;
  const previous = isRecord(source["status"]) ? source["status"] : {};
  const was = textIn(previous, "phase") ?? "Pending";
  if (!restarts(source) && (was === "Succeeded" || was === "Failed")) return previous;

  // The phase Unknown is an error to kstatus. A silent member's copy stays as it was, and is not ready.
  const phaseOf = ({ state, status }: Part) =>
    state === "Failed" ? "Failed" : state === "Complete" ? "Succeeded" : (textIn(status, "phase") ?? was);
  const rankOf = (part: Part) =>
    2 * WORST_FIRST.indexOf(phaseOf(part)) + Number(holdsIn(part.status, "Ready"));
  const ranked = parts.toSorted((a, b) => rankOf(a) - rankOf(b));
  const [worst, shown] = [ranked[0], ranked.find(isKnown)?.status];
  const phase = worst ? phaseOf(worst) : was;
  const isHeard = inAll(parts, isKnown);
  const isNumbered = parts.some(({ status }) => countIn(status, "observedGeneration") > 0);

  return {
    observedGeneration: observedGenerationOf(source, isNumbered ? parts : []),
    phase,
    reason: textIn(worst?.status, "reason"),
    message: phase === "Failed" ? listMembers(parts.filter((part) => phaseOf(part) === phase)) : undefined,
    // The server refuses a change of it.
    qosClass: previous["qosClass"],
    startTime: previous["startTime"] ?? textsOf(parts, "startTime")[0],
    conditions:
      parts.some(isKnown) || previous["startTime"] ? foldConditions(source, spread) : previous["conditions"],
    initContainerStatuses: containersOf(source, "initContainer", shown ?? previous, isHeard),
    containerStatuses: containersOf(source, "container", shown ?? previous, isHeard),
  };
};

/** The copy of such a Pod is made again if it is evicted and deleted, so its end is not the last word. */
const restarts = (pod: KubeObject) => (textIn(pod, "spec", "restartPolicy") ?? "Always") === "Always";

/** Of the containers that the hub's Pod has, which leaves out a sidecar that a member added. */
function containersOf(source: KubeObject, sort: string, status: unknown, isHeard: boolean): Status[] {
  return listAt(source, "spec", `${sort}s`).flatMap((container) => {
    const find = (holder: unknown) =>
      listAt(holder, `${sort}Statuses`).find((one) => textIn(one, "name") === textIn(container, "name"));
    const [before, latest] = [find(source["status"]), find(status)];
    // Another member's copy may be shown now, but the server refuses to have a container that ended run again.
    const hasEnded = (one: unknown) => valueAt(one, "state", "terminated") !== undefined;
    const isRetried =
      textIn(source, "spec", "restartPolicy") === "OnFailure" &&
      countIn(before, "state", "terminated", "exitCode") !== 0;
    const chosen = !restarts(source) && !isRetried && hasEnded(before) && !hasEnded(latest) ? before : latest;
    if (!isRecord(chosen)) return [];
    const fields = Object.fromEntries(SHOWN.map((field) => [field, chosen[field]]));
    return { ...fields, ready: isHeard && chosen["ready"] === true };
  });
}
