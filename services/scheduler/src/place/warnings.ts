import type { Share } from "@skerry/api";
import { sum } from "../plugins/divide/webster.ts";
import { servedApis } from "../plugins/filter/served-apis.ts";
import type { Member, Request } from "../plugins/plugin.ts";
import { domainsOf } from "../plugins/select/topology-spread.ts";
import { indexByName } from "../shares.ts";
import { unknownMembers } from "./judge.ts";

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

/** The parts of the policy that these shares do not honour. */
export function warningsOf(
  members: readonly Member[],
  shares: readonly Share[],
  request: Request,
  divided: boolean,
): string[] {
  const { rules, workload } = request;
  const chosen = indexByName(shares);
  const warnings = unknownMembersWarning(request);

  if (
    divided &&
    workload.size > 0 &&
    sum(rules.clusters?.map(({ minReplicas = 0 }) => minReplicas) ?? []) > workload.size
  ) {
    warnings.push("the minReplicas in spec.clusters add up to more than there are replicas");
  }
  const serving = members.filter(({ name }) => chosen.has(name) && chosen.get(name)?.replicas !== 0);
  for (const { topologyKey, minDomains } of workload.size > 0 ? (rules.spread ?? []) : []) {
    const domains = domainsOf(serving, topologyKey);
    if (domains < minDomains)
      warnings.push(`spec.spread asks for ${minDomains} values of ${topologyKey}, and it is in ${domains}`);
  }

  const staying = members.flatMap(({ name, verdict }) => {
    const why = verdict?.kept ?? (verdict?.effect === "Evict" ? "it has nowhere else to go" : undefined);
    return why && chosen.has(name) ? [`it stays in ${name}, though ${verdict?.message}: ${why}`] : [];
  });
  if (staying.length > 0) warnings.push(listOf(staying, "; "));

  const unserved = members.filter(
    ({ name, verdict }) => verdict?.filter === servedApis.name && !chosen.has(name),
  );
  if (unserved.length > 0)
    warnings.push(`${workload.source.kind} is not served by ${listOf(unserved.map(({ name }) => name))}`);
  return warnings;
}
