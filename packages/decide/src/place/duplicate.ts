import type { Share } from "@skerry/api";
import type { Member, Request } from "../plugins/plugin.ts";

/** A whole copy for each chosen member. Nothing is evicted unless a member that answers has a copy. */
export function duplicate(
  chosen: readonly Member[],
  evicted: readonly Member[],
  { workload }: Request,
): Share[] {
  const hasDestination = chosen.some(({ verdict }) => !verdict || verdict.effect === "Close");
  const { replicas } = workload.reading;
  const kept = hasDestination
    ? chosen
    : [...chosen.filter(({ share }) => share || evicted.length === 0), ...evicted];
  return kept.map(({ name }) => ({ name, replicas }));
}
