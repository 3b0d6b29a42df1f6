import type { Fold } from "../interpreter.ts";
import { foldConditions } from "./conditions.ts";
import { observedGenerationOf, sumOf } from "./parts.ts";

const COUNTS = ["currentHealthy", "desiredHealthy", "expectedPods", "disruptionsAllowed"];

/** Each member enforces the budget on its own pods, so these are the sums of separate budgets. */
export const foldDisruptionBudget: Fold = (source, spread) => ({
  observedGeneration: observedGenerationOf(source, spread.parts),
  ...Object.fromEntries(COUNTS.map((field) => [field, sumOf(spread.parts, field)])),
  conditions: foldConditions(source, spread),
});
