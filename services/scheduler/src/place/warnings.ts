import type { Share } from "@skerry/api";
import { sum } from "../plugins/divide/webster.ts";
import { servedApis } from "../plugins/filter/served-apis.ts";
import type { Member, Request } from "../plugins/plugin.ts";
import { domainsOf } from "../plugins/select/topology-spread.ts";
import { indexByName } from "../shares.ts";
import { unknownMembers } from "./judge.ts";
import { rootOf } from "./mobility.ts";
import { isDivided } from "./rules.ts";

/** A message names this many members, so that its size does not grow with the fleet. */
const MAX_NAMED = 3;

export function listOf(phrases: readonly string[], separator = ", "): string {
  const more = phrases.length > MAX_NAMED ? [`and ${phrases.length - MAX_NAMED} more`] : [];
  return [...phrases.slice(0, MAX_NAMED), ...more].join(separator);
}

export const unknownMembersWarning = (request: Request): string[] => {
  const unknown = unknownMembers(request);
  return unknown.length > 0 ? [`spec.clusters names no member in ${listOf(unknown)}`] : [];
};

/** What runs on in a member that was unjoined, and is not replaced. */
export function departureWarning(request: Request): string[] {
  const root = rootOf(request);
  const isScarce = request.rules.mode === "Divide" || request.rules.maxClusters !== undefined;
  const left =
    request.before.departed?.filter(({ replicas }) => replicas !== 0).map(({ name }) => name) ?? [];
  return root && isScarce && left.length > 0
    ? [`what ran in the unjoined ${listOf(left)} is not replaced: ${root}`]
    : [];
}

/** The parts of the policy that these shares do not honour. */
export function warningsOf(members: readonly Member[], shares: readonly Share[], request: Request): string[] {
  const { rules, workload } = request;
  const chosen = indexByName(shares);
  const warnings = unknownMembersWarning(request);

  if (
    isDivided(request) &&
    workload.size > 0 &&
    sum(rules.clusters?.map(({ minReplicas = 0 }) => minReplicas) ?? []) > workload.size
  ) {
    warnings.push("the minReplicas in spec.clusters add up to more than there are replicas");
  }
  const holders = members.filter(({ name }) => chosen.has(name));
  const serving = holders.filter(({ name }) => chosen.get(name)?.replicas !== 0);
  for (const { topologyKey, minDomains } of workload.size > 0 ? (rules.spread ?? []) : []) {
    const domains = domainsOf(serving, topologyKey);
    if (domains < minDomains)
      warnings.push(`spec.spread asks for ${minDomains} values of ${topologyKey}, and it is in ${domains}`);
  }

  const staying = holders.flatMap(({ name, verdict }) => {
    const why = verdict?.kept ?? (verdict?.effect === "Evict" ? "it has nowhere else to go" : undefined);
    return why ? [`it stays in ${name}, though ${verdict?.message}: ${why}`] : [];
  });
  if (staying.length > 0) warnings.push(listOf(staying, "; "));

  const root = rules.pinned ? "spec.pinned is set" : rootOf(request);
  const isOver = holders.some(
    ({ name, entry }) =>
      isDivided(request) && (chosen.get(name)?.replicas ?? 0) > (entry?.maxReplicas ?? Infinity),
  );
  if (root && (isOver || holders.length > (rules.maxClusters ?? Infinity))) {
    warnings.push(`it stays beyond ${isOver ? "a maxReplicas" : "spec.maxClusters"}: ${root}`);
  }
  warnings.push(...departureWarning(request));

  const unserved = members.filter(
    ({ name, verdict }) => verdict?.filter === servedApis.name && !chosen.has(name),
  );
  if (unserved.length > 0)
    warnings.push(`${workload.source.kind} is not served by ${listOf(unserved.map(({ name }) => name))}`);
  return warnings;
}
