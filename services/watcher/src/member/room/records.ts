import { type QuotaRoom, roomKeys, type RoomRecord } from "@skerry/bus";
import type { Census } from "./census.ts";
import type { NodeOffer } from "./node-offer.ts";
import type { Summaries } from "./summaries.ts";

const TALLY = roomKeys.tally("");

export interface Ledgers {
  readonly nodes: Summaries<NodeOffer>;
  readonly quotas: Summaries<QuotaRoom>;
  readonly pods: Census;
}

/** Undefined: there should be no such record. */
export type Records = readonly (readonly [key: string, record: RoomRecord | undefined])[];

export const recordKeysOf = ({ nodes, quotas, pods }: Ledgers): string[] => [
  ...nodes.keys(),
  ...quotas.keys(),
  ...pods.workloads().map(roomKeys.tally),
];

/** What belongs under these keys, all as of one moment. The tallies are apart, since they go last. */
export function recordsOf(
  { nodes, quotas, pods }: Ledgers,
  keys: readonly string[],
  isTallied: (workload: string) => boolean,
): { room: Records; tallies: Records } {
  const others = keys.filter((key) => !key.startsWith(TALLY));
  const workloads = keys.filter((key) => key.startsWith(TALLY)).map((key) => key.slice(TALLY.length));
  const used = pods.usedOn(new Set(others.flatMap((key) => nodes.get(key)?.name ?? [])));
  const tallies = pods.talliesOf(new Set(workloads.filter(isTallied)));
  return {
    room: others.map((key) => {
      const node = nodes.get(key);
      return [key, node ? { ...node, used: used.get(node.name) ?? {} } : quotas.get(key)];
    }),
    tallies: workloads.map((workload) => [roomKeys.tally(workload), tallies.get(workload)]),
  };
}
