import type { Member, Request } from "../plugins/plugin.ts";
import { domainsOf } from "../plugins/select/topology-spread.ts";
import { departureWarning, listOf, unknownMembersWarning } from "./warnings.ts";

export interface Obstacle {
  readonly reason: string;
  readonly message: string;
}

export const noClusterFits = (message: string): Obstacle => ({ reason: "NoClusterFits", message });

export const objectionsTo = (members: readonly Member[]): string =>
  listOf(
    members.flatMap(({ name, verdict }) => (verdict ? [`${name}: ${verdict.message}`] : [])),
    "; ",
  );

/** What makes the policy impossible to follow, whatever the members' room and health. */
export function obstacleTo(members: readonly Member[], request: Request): Obstacle | undefined {
  const { rules, workload, before } = request;
  if (members.length === 0) return noClusterFits("no member has joined");

  const [stranded] = before.clusters.length === 0 ? departureWarning(request) : [];
  if (stranded) return { reason: "MemberLeft", message: stranded };

  const allowed = members.filter((member) => member.allowed);
  if (allowed.length === 0) {
    const listed = members.filter(({ entry }) => entry || !rules.clusters);
    return noClusterFits(listed.length > 0 ? objectionsTo(listed) : unknownMembersWarning(request).join());
  }
  // What runs already is better served in too few domains than frozen.
  const unmet = rules.spread?.find(
    ({ topologyKey, minDomains }) => domainsOf(allowed, topologyKey) < minDomains,
  );
  if (unmet && before.clusters.length === 0) {
    const { topologyKey, minDomains } = unmet;
    return noClusterFits(
      `spec.spread asks for ${minDomains} values of ${topologyKey}, and the members have ${domainsOf(allowed, topologyKey)}`,
    );
  }
  const isRenumbered =
    rules.mode === "Divide" && workload.hasOrdinals && !before.ordinals && before.clusters.length > 1;
  if (isRenumbered && workload.mobility === "anchored" && before.policy) {
    return {
      reason: "NotDivisible",
      message: "dividing its copies would renumber their pods, and it would delete their claims",
    };
  }
  return undefined;
}
