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
  /** One is being left running there, no longer Skerry's. */
  readonly released: ReadonlySet<string>;
  readonly isFrozen: boolean;
  readonly adopts: boolean;
}

export const UNLED: Following = {
  wanted: new Set(),
  kept: new Set(),
  released: new Set(),
  isFrozen: false,
  adopts: false,
};

/** How a leader stands now, which its Placement may not show yet. */
export type Standing = "bound" | "unbound" | "ending";

interface Lead {
  readonly members: readonly string[];
  /** Those of them where the leader itself only follows. */
  readonly followed: readonly string[];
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
      return [{ follower, onlyWants: !before && !lead?.adopts ? lead?.members : undefined }];
    });
  }

  /** A leader that only follows counts for what its own leaders want, so a ring cannot hold itself in place. */
  followingOf(key: string, standingOf: (leader: string) => Standing): Following {
    if (!this.#byFollower.has(key)) return UNLED;
    const [wanted, kept, released] = [new Set<string>(), new Set<string>(), new Set<string>()];
    let [isFrozen, adopts] = [false, false];
    const seen = new Set<string>();

    const visit = (follower: string, only: string | undefined) => {
      for (const [leader, lead] of this.#byFollower.get(follower) ?? []) {
        if (leader === key) continue;
        for (const { cluster, action } of lead.withdrawals) {
          if ((only ?? cluster) === cluster) (action === "Release" ? released : kept).add(cluster);
        }
        let standing: Standing | undefined;
        for (const member of lead.members) {
          if ((only ?? member) !== member) continue;
          if (lead.followed.includes(member)) {
            if (seen.has(`${member} ${leader}`)) continue;
            seen.add(`${member} ${leader}`);
            visit(leader, member);
            continue;
          }
          standing ??= standingOf(leader);
          const isActive = standing === "bound" && !lead.isFrozen;
          (isActive ? wanted : kept).add(member);
          isFrozen ||= !isActive && standing !== "ending";
          adopts ||= lead.adopts;
        }
      }
    };
    visit(key, undefined);
    return { wanted, kept, released, isFrozen: isFrozen && wanted.size === 0, adopts };
  }
}

function leadsOf(namespace: string, spec: PlacementSpec): Map<string, Lead> {
  const { clusters, following: followed = [], withdrawals = [], frozen, policy, dependencies = [] } = spec;
  return new Map(
    dependencies.map(({ kind, name, clusters: only }) => [
      dependencyKey(namespace, kind, name),
      {
        members: clusters.map((share) => share.name).filter((member) => only?.includes(member) ?? true),
        followed,
        withdrawals: withdrawals.filter(({ cluster }) => only?.includes(cluster) ?? true),
        isFrozen: frozen !== undefined,
        adopts: policy?.rules.conflictResolution === "Adopt",
      },
    ]),
  );
}
