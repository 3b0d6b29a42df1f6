import type { PolicyRules } from "@skerry/api";
import { sum } from "../divide/webster.ts";
import type { Member, Select } from "../plugin.ts";

export const domainsOf = (members: readonly Member[], topologyKey: string): number =>
  new Set(members.flatMap(({ cluster }) => cluster.metadata.labels?.[topologyKey] ?? [])).size;

/** How many domains these members are short of, over all of the policy's keys. */
export const domainsLacking = (members: readonly Member[], { spread = [] }: PolicyRules): number =>
  sum(spread.map(({ topologyKey, minDomains }) => Math.max(0, minDomains - domainsOf(members, topologyKey))));

/** Swaps the worst members for the best that bring a missing domain, for as long as that helps. */
export const topologySpread: Select = (chosen, ranked, { rules }) => {
  let best = chosen;
  for (let lacking = domainsLacking(best, rules); lacking > 0; lacking = domainsLacking(best, rules)) {
    const better = improve(best, ranked, (members) => domainsLacking(members, rules) < lacking);
    if (!better) break;
    best = better;
  }
  return best;
};

function improve(
  chosen: readonly Member[],
  ranked: readonly Member[],
  helps: (members: Member[]) => boolean,
) {
  for (const newcomer of ranked) {
    if (newcomer.verdict || chosen.includes(newcomer) || !helps([...chosen, newcomer])) continue;
    for (const leaver of chosen.toReversed()) {
      const swapped = [...chosen.filter((member) => member !== leaver), newcomer];
      if (helps(swapped)) return swapped;
    }
  }
  return undefined;
}
