/** What follows from a policy's rules alone. */
import type { PolicyRules } from "@skerry/api";
import { digestOf, memoized } from "@skerry/kube";
import type { Request } from "../plugins/plugin.ts";

export const digestOfRules = memoized((rules: PolicyRules) => digestOf(rules));

export const isWeighted = memoized(({ clusters = [] }: PolicyRules) =>
  clusters.some(({ weight }) => weight !== undefined),
);

export const isDivided = ({ rules, workload }: Request): boolean =>
  rules.mode === "Divide" && workload.divisible;

/** The pods that each of the chosen members would get, roughly. */
export function partOf(request: Request): number {
  const { rules, workload, fleet } = request;
  const members = Math.min(rules.maxClusters ?? Infinity, rules.clusters?.length ?? fleet.length);
  return isDivided(request) ? Math.ceil(workload.size / Math.max(1, members)) : workload.size;
}

/** Its shares are in proportion to free room. For any other, room is only a bound. */
export const followsRoom = (request: Request): boolean =>
  isDivided(request) &&
  (request.rules.strategy === "Compact" ||
    (request.rules.strategy === "Spread" && !isWeighted(request.rules)));
