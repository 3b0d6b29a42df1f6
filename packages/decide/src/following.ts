/** An object is where its policy sends it, and wherever something that depends on it is. */
import { type Cluster, holdsData, type PlacementSpec, type Share } from "@skerry/api";
import type { Reading } from "@skerry/interpret";
import { byName, sameJson, unlessEmpty } from "@skerry/kube";
import type { Following } from "./leaders.ts";
import { listOf } from "./place/warnings.ts";
import { indexByName, namesOf } from "./shares.ts";
import { freeze } from "./situation.ts";

export const NO_POLICY = "NoPolicy";

/** A leader that has not been decided since a member left still asks for its followers there. */
export function amongMembers(following: Following, fleet: readonly Cluster[]): Following {
  const members = namesOf(fleet);
  const wanted = [...following.wanted].filter((name) => members.has(name));
  return wanted.length < following.wanted.size ? { ...following, wanted: new Set(wanted) } : following;
}

/** The Placement as its policy made it. */
export function ownPartOf(spec: PlacementSpec): PlacementSpec {
  const { following, clusters, departed, move } = spec;
  if (!following) return spec;
  const isOwn = ({ name }: Share) => !following.includes(name);
  return {
    ...spec,
    clusters: clusters.filter(isOwn),
    departed: unlessEmpty(departed?.filter(isOwn)),
    move: move && { ...move, target: move.target.filter(isOwn) },
    following: undefined,
  };
}

/** Adds to what the object has in its own right. */
export function withFollowing(
  own: PlacementSpec,
  before: PlacementSpec,
  { wanted, kept, departed: returning, released, adopting }: Following,
  { object, replicas }: Reading,
): PlacementSpec {
  const isKept = ({ name }: Share) => kept.has(name) || returning.has(name);
  if (!before.following && wanted.size + kept.size === 0 && !before.clusters.some(isKept)) return own;

  const chosen = indexByName(own.clusters);
  const wasFollowing = ({ name }: Share) => before.following?.includes(name) ?? false;
  const stays = (share: Share) =>
    isKept(share) || (wasFollowing(share) && holdsData(object) && !released.has(share.name));
  const names = new Set([...wanted, ...before.clusters.filter(stays).map(({ name }) => name)]);
  const added = [...names].filter((name) => !chosen.has(name)).map((name) => ({ name, replicas }));
  const departed = before.departed?.filter(wasFollowing) ?? [];

  const isAdopting = (name: string) =>
    wanted.has(name) ? adopting.has(name) : before.adopts?.includes(name);

  const clusters = [...own.clusters, ...added].sort(byName);
  const following = unlessEmpty([...added, ...departed].map(({ name }) => name).sort());
  const isMoved = !sameJson(following, before.following) && !sameJson(clusters, before.clusters);
  return {
    ...own,
    clusters,
    following,
    departed: unlessEmpty([...(own.departed ?? []), ...departed].sort(byName)),
    adopts: own.policy
      ? undefined
      : unlessEmpty(
          added
            .map(({ name }) => name)
            .filter(isAdopting)
            .sort(),
        ),
    reason: isMoved ? "Followed" : (own.reason ?? before.reason),
  };
}

/** A leader that ends withdraws its copies first, which thaws its followers. One that only lost its Placement still runs. */
export function isLeftBehind(
  { frozen, clusters, departed = [] }: PlacementSpec,
  following: Following,
): boolean {
  const { wanted, kept, released, bound } = following;
  if (frozen?.reason !== NO_POLICY || wanted.size + kept.size + released.size > 0) return false;
  // A leader that is bound in a departed member speaks for no copy elsewhere.
  return bound.size === 0 || [...clusters, ...departed].some(({ name }) => !bound.has(name));
}

/**
 * For an object that no policy selects. If one did, its loss freezes the object, unless something
 * that is still placed depends on it. Even then no copy that the policy made is deleted for it.
 */
export function withoutPolicy(
  own: PlacementSpec,
  before: PlacementSpec,
  following: Following,
  reading: Reading,
): PlacementSpec {
  const { resource, policy, departed } = own;
  const isLed = following.wanted.size > 0 && !(reading.runsPods && policy);
  if (policy && !isLed) {
    return freeze(
      before,
      NO_POLICY,
      `no policy selects the object; it was last placed by ${policy.kind} ${policy.name}`,
    );
  }
  if (following.isFrozen)
    return freeze(before, NO_POLICY, "no policy selects the object, and what it follows is frozen");

  const stranded = own.clusters.filter(({ name }) => !following.wanted.has(name));
  const warning = `no policy selects it any longer: its copies in ${listOf(stranded.map(({ name }) => name))} stay until \`skerry withdraw\``;
  const left = stranded.length > 0 ? { policy, warnings: [warning] } : undefined;
  return withFollowing({ resource, departed, clusters: stranded, ...left }, before, following, reading);
}
