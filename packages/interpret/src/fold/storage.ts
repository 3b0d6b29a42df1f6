/** Each member has a volume of its own. The hub shows the worst phase, in which a silent member's is Pending. */
import { parseQuantity, valueAt } from "@skerry/kube";
import type { Fold, Part } from "../interpreter.ts";
import { textIn } from "../status-fields.ts";
import { foldConditions } from "./conditions.ts";
import { listMembers } from "./parts.ts";

const WORST_FIRST = ["Lost", "Failed", "Released", "Pending", "Available", "Bound"];

const phaseIn = ({ status }: Part) => textIn(status, "phase") ?? "Pending";
const phaseOf = (parts: readonly Part[]) =>
  WORST_FIRST.find((phase) => parts.some((part) => phaseIn(part) === phase)) ?? "Pending";

export const foldClaim: Fold = (source, spread) => {
  const phase = phaseOf(spread.parts);
  const sizeOf = ({ status }: Part) => parseQuantity(textIn(status, "capacity", "storage") ?? "0") ?? 0;
  const [smallest] = phase === "Bound" ? spread.parts.toSorted((a, b) => sizeOf(a) - sizeOf(b)) : [];
  return {
    phase,
    accessModes: valueAt(smallest?.status, "accessModes"),
    capacity: valueAt(smallest?.status, "capacity"),
    conditions: foldConditions(source, spread),
  };
};

export const foldVolume: Fold = (source, { parts }) => {
  const phase = phaseOf(parts);
  const explained = parts
    .filter((part) => phaseIn(part) === phase)
    .map((part) => ({ ...part, message: textIn(part.status, "message") ?? part.message }))
    .filter(({ message }) => message);
  return {
    phase,
    reason: textIn(explained[0]?.status, "reason"),
    message: listMembers(explained),
    // The server moves it with the phase.
    lastPhaseTransitionTime: valueAt(source, "status", "lastPhaseTransitionTime"),
  };
};
