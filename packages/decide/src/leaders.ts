/** Who depends on whom, as the Placements record it. A follower's own Placement lists none of its leaders. */
import type { PlacementSpec } from "@skerry/api";
import { dependencyKey } from "@skerry/interpret";
import { digestOf, splitKey } from "@skerry/kube";

/** What the objects that depend on one ask of it, in each member. */
export interface Following {
  /** A policy sends one of them there. */
  readonly wanted: ReadonlySet<string>;
  /** One is frozen there, or on its way out. That keeps a copy, and makes none. */
  readonly kept: ReadonlySet<string>;
  /** One ran there when the member left. If that is back, it has yet to be decided again. */
  readonly departed: ReadonlySet<string>;
  /** One is being left running there, no longer Skerry's. */
  readonly released: ReadonlySet<string>;
  /** One that a policy binds is there, frozen or not. */
  readonly bound: ReadonlySet<string>;
  /** The policy of one that is there says Adopt. */
  readonly adopting: ReadonlySet<string>;
  readonly isFrozen: boolean;
}

const noMembers = () => ({
  wanted: new Set<string>(),
  kept: new Set<string>(),
  departed: new Set<string>(),
  released: new Set<string>(),
  bound: new Set<string>(),
  adopting: new Set<string>(),
});

export const UNLED: Following = { ...noMembers(), isFrozen: false };

/** How a leader stands now, which its Placement may not show yet. */
export type Standing = "bound" | "unbound" | "ending";

interface Lead {
  /** Where the leader is in its own right. */
  readonly members: readonly string[];
  /** Where it only follows, or did when the member left. */
  readonly followed: readonly string[];
  /** Where it was in its own right when the member left. */
  readonly departed: readonly string[];
  readonly withdrawals: NonNullable<PlacementSpec["withdrawals"]>;
  readonly isFrozen: boolean;
  readonly adopts: boolean;
}

export interface Change {
  readonly follower: string;
  /** If the leader is a new one and asks for nothing else, the members where it wants the follower. */
  readonly onlyWants: readonly string[] | undefined;
}

export class Leaders {
  readonly #byFollower = new Map<string, Map<string, Lead>>();
  readonly #followersOf = new Map<string, readonly string[]>();

  /** Takes note of a leader's Placement, and returns the followers that it now asks something else of. */
  set(leader: string, spec: PlacementSpec | undefined): Change[] {
    if (!spec?.dependencies && !this.#followersOf.has(leader)) return [];
    const leads = spec ? leadsOf(splitKey(leader).namespace, spec) : new Map<string, Lead>();
    const followers = new Set([...(this.#followersOf.get(leader) ?? []), ...leads.keys()]);
    if (leads.size > 0) this.#followersOf.set(leader, [...leads.keys()]);
    else this.#followersOf.delete(leader);

    return [...followers].flatMap((follower) => {
      const leaders = this.#byFollower.get(follower) ?? new Map<string, Lead>();
      const [before, lead] = [leaders.get(leader), leads.get(follower)];
      if (lead) leaders.set(leader, lead);
      else leaders.delete(leader);
      if (leaders.size > 0) this.#byFollower.set(follower, leaders);
      else this.#byFollower.delete(follower);

      if (before && lead && digestOf(before) === digestOf(lead)) return [];
      return [
        {
          follower,
          onlyWants: lead && !before && !lead.adopts ? [...lead.members, ...lead.followed] : undefined,
        },
      ];
    });
  }

  /** A leader that only follows counts for what its own leaders want, so a ring cannot hold itself in place. */
  followingOf(key: string, standingOf: (leader: string) => Standing): Following {
    if (!this.#byFollower.has(key)) return UNLED;
    const sets = noMembers();
    let isFrozen = false;
    /** The members for which each leader's own leaders have been asked. */
    const asked = new Map<string, Set<string>>();

    const visit = (follower: string, only: ReadonlySet<string> | undefined) => {
      const counts = (member: string) => only?.has(member) ?? true;
      for (const [leader, lead] of this.#byFollower.get(follower) ?? []) {
        if (leader === key) continue;
        for (const { cluster, action } of lead.withdrawals) {
          if (counts(cluster)) (action === "Release" ? sets.released : sets.kept).add(cluster);
        }
        for (const member of lead.departed.filter(counts)) {
          const standing = standingOf(leader);
          sets.departed.add(member);
          if (standing === "bound") sets.bound.add(member);
          isFrozen ||= standing === "unbound";
        }
        const members = lead.members.filter(counts);
        const standing = members.length > 0 ? standingOf(leader) : "ending";
        const isActive = standing === "bound" && !lead.isFrozen;
        isFrozen ||= !isActive && standing !== "ending";
        for (const member of members) {
          (isActive ? sets.wanted : sets.kept).add(member);
          if (standing === "bound") sets.bound.add(member);
          if (lead.adopts) sets.adopting.add(member);
        }
        const unasked = lead.followed.filter((member) => counts(member) && !asked.get(leader)?.has(member));
        if (unasked.length === 0) continue;
        asked.set(leader, new Set([...(asked.get(leader) ?? []), ...unasked]));
        visit(leader, new Set(unasked));
      }
    };
    visit(key, undefined);
    return { ...sets, isFrozen: isFrozen && sets.wanted.size === 0 };
  }
}

function leadsOf(namespace: string, spec: PlacementSpec): Map<string, Lead> {
  const { clusters, following = [], withdrawals = [], frozen, policy, dependencies = [] } = spec;
  const all = clusters.map(({ name }) => name);
  const departed = spec.departed?.map(({ name }) => name) ?? [];
  const isFollowing = new Set(following);
  return new Map(
    dependencies.map(({ kind, name, clusters: only }) => {
      const isNamedIn = (member: string) => only?.includes(member) ?? true;
      const lead = {
        members: all.filter((member) => isNamedIn(member) && !isFollowing.has(member)),
        followed: [...all.filter(isNamedIn), ...departed].filter((member) => isFollowing.has(member)),
        departed: departed.filter((member) => !isFollowing.has(member)),
        withdrawals: withdrawals.filter(({ cluster }) => isNamedIn(cluster)),
        isFrozen: frozen !== undefined,
        adopts: policy?.rules.conflictResolution === "Adopt",
      };
      return [dependencyKey(namespace, kind, name), lead];
    }),
  );
}
