/** Make before break: new places are filled at once, and old ones are given up as those become ready. */
import { type PlacementSpec, type Share, targetOf } from "@skerry/api";
import { byName, unlessEmpty } from "@skerry/kube";
import { add, inProportion, sum } from "./plugins/divide/webster.ts";
import { indexByName } from "./shares.ts";

export interface Progress {
  readonly divided: boolean;
  /** The members that are being left for their own state. */
  readonly evicted: readonly string[];
  /** Replicas that have no new place, and so no replacement to wait for. */
  readonly unplaced: number;
  readyIn(member: string): number | undefined;
  ceilingIn(member: string): number;
  /** Something that stays there depends on it. */
  isNeededIn(member: string): boolean;
}

/** What the members are to hold now, on the way to the target. */
export function stepTowards(
  target: Share[],
  before: PlacementSpec,
  progress: Progress,
): Pick<PlacementSpec, "clusters" | "move"> {
  if (before.clusters.length === 0) return { clusters: target };
  const intended = indexByName(targetOf(before));
  const shares = indexByName(target);
  // When a member is left, all that remain and answer stand in for it, also those whose share does not grow.
  const isLeft =
    progress.divided && before.clusters.some(({ name, replicas }) => replicas && !shares.has(name));
  const arriving = target.filter(({ name, replicas = 0 }) => {
    const earlier = intended.get(name);
    const grows = !earlier || (progress.divided && replicas > (earlier.replicas ?? 0));
    return grows || (isLeft && progress.readyIn(name) !== undefined) || before.move?.arriving?.includes(name);
  });
  const kept = (progress.divided ? replicasToKeep : copiesToKeep)(
    before.clusters,
    target,
    arriving,
    progress,
  );
  if (kept.length === 0) return { clusters: target };

  const clusters = [...indexByName([...target, ...kept]).values()].sort(byName);
  const evicted = kept.map(({ name }) => name).filter((name) => progress.evicted.includes(name));
  return {
    clusters,
    move: { target, arriving: unlessEmpty(arriving.map(({ name }) => name)), evicted: unlessEmpty(evicted) },
  };
}

/**
 * As many are kept as are not ready yet in their new places. Those that serve are kept longest. What an override
 * takes from a share will never come, and is given up only when nothing else is to come either.
 */
function replicasToKeep(
  sent: readonly Share[],
  target: readonly Share[],
  arriving: readonly Share[],
  progress: Progress,
): Share[] {
  const shares = indexByName(target);
  const readyIn = (name: string) => progress.readyIn(name) ?? 0;
  const servingIn = (name: string) => Math.min(readyIn(name), progress.ceilingIn(name));
  const wanted = sent.map(({ name }) => shares.get(name)?.replicas ?? 0);
  const surplus = sent.map(({ replicas = 0 }, index) => Math.max(0, replicas - (wanted[index] ?? 0)));
  if (sum(surplus) === 0) return [];

  // A member that remains is bound by its maximum. One that is being left keeps what has nowhere to go.
  const homeless = inProportion(
    progress.unplaced,
    sent.map(({ name, replicas = 0 }) => (shares.has(name) ? 0 : replicas)),
  );
  const spare = add(surplus, homeless, -1);
  const shortOf = (countIn: (name: string) => number) =>
    sum(arriving.map(({ name, replicas = 0 }) => Math.max(0, replicas - countIn(name))));
  const missing = shortOf(readyIn) > 0 ? shortOf(servingIn) : 0;
  const serving = sent.map(({ name }, index) =>
    Math.min(spare[index] ?? 0, Math.max(0, servingIn(name) - (wanted[index] ?? 0) - (homeless[index] ?? 0))),
  );
  const first = inProportion(missing, serving);
  const kept = add(add(homeless, first), inProportion(missing - sum(first), add(spare, first, -1)));
  return sent.flatMap(({ name }, index) =>
    kept[index] ? [{ name, replicas: (wanted[index] ?? 0) + kept[index] }] : [],
  );
}

/** Each copy that leaves waits for one that arrives, and the last waits until some copy is ready. */
function copiesToKeep(
  sent: readonly Share[],
  target: readonly Share[],
  arriving: readonly Share[],
  progress: Progress,
): Share[] {
  const shares = indexByName(target);
  const leaving = sent.filter(({ name }) => !shares.has(name));
  if (leaving.length === 0) return [];

  const isReady = ({ name, replicas = 1 }: Share) => (progress.readyIn(name) ?? -1) >= replicas;
  const isReplaced =
    target.some(isReady) && arriving.filter(isReady).length >= Math.min(leaving.length, arriving.length);
  return isReplaced ? leaving.filter(({ name }) => progress.isNeededIn(name)) : leaving;
}
