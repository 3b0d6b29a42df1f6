import type { Fold } from "../interpreter.ts";
import { countIn } from "../status-fields.ts";
import { isKnown, sumOf } from "./parts.ts";
import { PLAIN_TERMS, rolloutOf, type Terms } from "./rollout.ts";

const DESIRED = "desiredNumberScheduled";

const TERMS: Terms = {
  ...PLAIN_TERMS,
  isAvailable: ({ status }) =>
    countIn(status, "observedGeneration") > 0 &&
    countIn(status, "numberAvailable") >= countIn(status, DESIRED),
};

export const foldDaemonSet: Fold = (source, spread) => {
  const { parts } = spread;
  const { observedGeneration, updating, mustLookUnfinished, conditions } = rolloutOf(source, spread, TERMS);
  const updatedNumberScheduled = sumOf(updating, "updatedNumberScheduled");
  const numberAvailable = sumOf(parts, "numberAvailable");

  // Only a member knows how many nodes it has. One that is silent is taken to have those that it had, or one.
  const silent = parts.filter((part) => !isKnown(part)).length;
  const desired = Math.max(
    sumOf(parts, DESIRED) + silent,
    silent > 0 ? countIn(source, "status", DESIRED) : 0,
    mustLookUnfinished ? Math.min(updatedNumberScheduled, numberAvailable) + 1 : 0,
  );
  return {
    observedGeneration,
    [DESIRED]: desired,
    currentNumberScheduled: sumOf(parts, "currentNumberScheduled"),
    numberMisscheduled: sumOf(parts, "numberMisscheduled"),
    updatedNumberScheduled,
    numberReady: sumOf(parts, "numberReady"),
    numberAvailable,
    numberUnavailable: Math.max(0, desired - numberAvailable),
    conditions,
  };
};
