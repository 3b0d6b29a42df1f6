import type { PlacementSpec, RemovalAction, Withdrawal } from "@skerry/api";
import { unlessEmpty } from "./shares.ts";

/** What is known of the members' answers about one object. */
export interface Answers {
  isDone(cluster: string, id: string): boolean;
  isAway(cluster: string): boolean;
}

/** Withdraws every copy. One that was already leaving keeps its own withdrawal. */
export function withdrawAll(spec: PlacementSpec, action: RemovalAction, id: string): PlacementSpec {
  const added = spec.clusters.map(({ name }) => ({ cluster: name, action, id }));
  return {
    ...spec,
    clusters: [],
    move: undefined,
    withdrawals: unlessEmpty([...(spec.withdrawals ?? []), ...added]),
  };
}

export const stillOwed = (spec: PlacementSpec, answers: Answers): Withdrawal[] =>
  spec.withdrawals?.filter(({ cluster, id }) => !answers.isDone(cluster, id)) ?? [];

/** The withdrawals that absent members owe, or undefined while one that is present has yet to answer. */
export function owedByAbsent(spec: PlacementSpec, answers: Answers): Withdrawal[] | undefined {
  const open = stillOwed(spec, answers);
  return open.every(({ cluster }) => answers.isAway(cluster)) ? open : undefined;
}

/** Drops the withdrawals that are done, all in one write. */
export function dropDone(spec: PlacementSpec, answers: Answers): PlacementSpec {
  const owed = owedByAbsent(spec, answers);
  return owed ? { ...spec, withdrawals: unlessEmpty(owed) } : spec;
}
