import type { Cluster, PlacementSpec } from "@skerry/api";
import { byName, memoized, unlessEmpty } from "@skerry/kube";

interface Named {
  readonly name: string;
}

export const indexByName = <Entry extends Named>(entries: readonly Entry[] = []): Map<string, Entry> =>
  new Map(entries.map((entry) => [entry.name, entry]));

export const replicasIn = (shares: Iterable<{ readonly replicas?: number | undefined }>): number =>
  [...shares].reduce((total, { replicas = 0 }) => total + replicas, 0);

export const namesOf = memoized(
  (fleet: readonly Cluster[]): ReadonlySet<string> => new Set(fleet.map(({ metadata }) => metadata.name)),
);

/** Sorts the copies by whether their member is in the fleet. Nothing is owed to one that has left. */
export function regroup(spec: PlacementSpec, fleet: readonly Cluster[]): PlacementSpec {
  const members = namesOf(fleet);
  const isMember = ({ name }: Named) => members.has(name);
  // A stored Placement may have a member in both lists.
  const shares = [...indexByName([...spec.clusters, ...(spec.departed ?? [])]).values()].sort(byName);
  const returned = spec.departed?.filter(isMember) ?? [];
  return {
    ...spec,
    clusters: shares.filter(isMember),
    move: spec.move && {
      ...spec.move,
      target: [...spec.move.target.filter(isMember), ...returned].sort(byName),
    },
    departed: unlessEmpty(shares.filter((share) => !isMember(share))),
    withdrawals: unlessEmpty(spec.withdrawals?.filter(({ cluster }) => members.has(cluster))),
  };
}
