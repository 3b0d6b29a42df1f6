import { listAt } from "@skerry/kube";
import type { Fold, Part } from "../interpreter.ts";
import { countIn } from "../status-fields.ts";
import { foldConditions } from "./conditions.ts";
import { observedGenerationOf, sumOf, textsOf } from "./parts.ts";

const metricsIn = ({ status }: Part) => listAt(status, "currentMetrics");

/** For an HPA whose copies each scale their own member. The metrics are those of the one that wants most replicas. */
export const foldAutoscaler: Fold = (source, spread) => {
  const { parts } = spread;
  const wantedBy = ({ status }: Part) => countIn(status, "desiredReplicas");
  const [busiest] = parts
    .filter((part) => metricsIn(part).length > 0)
    .sort((a, b) => wantedBy(b) - wantedBy(a));
  return {
    observedGeneration: observedGenerationOf(source, parts),
    currentReplicas: sumOf(parts, "currentReplicas"),
    desiredReplicas: sumOf(parts, "desiredReplicas"),
    lastScaleTime: textsOf(parts, "lastScaleTime").at(-1),
    currentMetrics: busiest && metricsIn(busiest),
    conditions: foldConditions(source, spread),
  };
};
