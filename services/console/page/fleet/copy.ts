import type { Change, Member, Overview, Workload } from "../api/contract.ts";

/** The page's copy of all that its user may see. A row that has not changed stays the same object. */
export interface Fleet {
  readonly overview: Overview | undefined;
  readonly members: readonly Member[];
  readonly workloads: ReadonlyMap<string, Workload>;
}

export interface Copy {
  readonly latest: Fleet;
  /** The last one that was whole, so that a reset never empties the screen. */
  readonly shown: Fleet | undefined;
}

export const NO_COPY: Copy = {
  latest: { overview: undefined, members: [], workloads: new Map() },
  shown: undefined,
};

export function withChange({ latest, shown }: Copy, change: Change): Copy {
  const next = {
    overview: change.overview ?? latest.overview,
    members: change.members ?? latest.members,
    workloads: workloadsAfter(latest.workloads, change),
  };
  return { latest: next, shown: change.partial ? shown : next };
}

function workloadsAfter(before: Fleet["workloads"], { reset, workloads = [], removed = [] }: Change) {
  if (!reset && workloads.length + removed.length === 0) return before;
  const after = new Map(reset ? [] : before);
  for (const key of removed) after.delete(key);
  for (const row of workloads) after.set(row.key, row);
  return after;
}
