import type { Share } from "@skerry/api";
import { unlessEmpty } from "@skerry/kube";
import { divide, dividerOf } from "../plugins/divide/divide.ts";
import { add, inProportion, sum } from "../plugins/divide/webster.ts";
import { isLeaving, type Member } from "../plugins/plugin.ts";
import { replicasIn } from "../shares.ts";
import { candidateOf, startingCounts, type Terms } from "./bounds.ts";
import { coverDomains } from "./cover-domains.ts";
import { rootOf } from "./mobility.ts";
import { overflow } from "./overflow.ts";
import { isWeighted } from "./rules.ts";
import { inTieOrder } from "./tie-break.ts";

/** Divides the replicas over the chosen members, and over those that are being left as a last resort. */
export function shareOut(chosen: readonly Member[], asked: Terms): Share[] {
  const isRooted = rootOf(asked.request) !== undefined;
  const terms = isRooted ? lessDeparted(asked) : asked;
  const { request, afresh } = terms;
  const { rules, workload } = request;
  const members = inTieOrder(chosen, request);
  const current = startingCounts(members, terms);
  const candidates = members.map((member, index) => candidateOf(member, current[index] ?? 0, terms));

  const fitted = divide(dividerOf(rules.strategy, isWeighted(rules)), workload.size, candidates, !afresh);
  const covered = coverDomains(members, candidates, overflow(members, candidates, fitted, terms), request);
  const counts = isRooted ? withoutMoves(members, covered, workload.size) : covered;

  // Scaling deletes no copy, and a workload that starts at zero still arrives.
  const sharesOf = (has: (member: Member, replicas: number) => unknown) => {
    const shares: Share[] = [];
    members.forEach(
      (member, index) =>
        has(member, counts[index] ?? 0) && shares.push({ name: member.name, replicas: counts[index] ?? 0 }),
    );
    return unlessEmpty(shares);
  };
  return (
    sharesOf((member, replicas) => replicas > 0 || (member.share && !isLeaving(member))) ??
    sharesOf(({ verdict }) => !verdict) ??
    sharesOf(() => true) ??
    []
  );
}

/** Replicas that cannot move go on running in a member that was unjoined, and are not replaced. */
function lessDeparted(terms: Terms): Terms {
  const { workload, before } = terms.request;
  const size = Math.max(0, workload.size - replicasIn(before.departed ?? []));
  return { ...terms, request: { ...terms.request, workload: { ...workload, size } } };
}

/** Goes as far towards the counts as the change of the total allows, so that no replica moves. */
function withoutMoves(members: readonly Member[], counts: readonly number[], total: number): number[] {
  const held = members.map(({ share }) => share?.replicas ?? 0);
  const direction = total < sum(held) ? -1 : 1;
  const gaps = add(counts, held, -1).map((gap) => Math.max(0, direction * gap));
  return add(held, inProportion(Math.abs(total - sum(held)), gaps), direction);
}
