/** The world of a preview: the fleet as its Clusters' status has it, and the decisions made so far. */
import {
  bind,
  type Cluster,
  CRD,
  exportKeyOf,
  isInDoubt,
  type OverridePolicy,
  type PlacementSpec,
  type Policy,
  type RemovalAction,
  type SchedulerProfile,
  SERVICE_EXPORT,
} from "@skerry/api";
import { dependencyKey, reaches, type Types } from "@skerry/interpret";
import type { KubeObject } from "@skerry/kube";
import type { HttpPlugins } from "./http-plugins.ts";
import { Leaders } from "./leaders.ts";
import { isNeededBy, type Placed } from "./needed.ts";
import { Room } from "./room/room.ts";
import { stockOfStatus } from "./room/stock.ts";
import { indexByName } from "./shares.ts";
import type { Situation } from "./situation.ts";
import { type Workload, workloadOf } from "./workload.ts";
import type { World } from "./world.ts";

export interface Setting {
  readonly policies: readonly Policy[];
  readonly overrides: readonly OverridePolicy[];
  readonly profiles: readonly SchedulerProfile[];
  readonly fleet: readonly Cluster[];
  readonly types: Types;
  /** The Placements of objects that are not previewed, by their source's key. They keep their dependencies. */
  readonly placed?: ReadonlyMap<string, { readonly spec: PlacementSpec }> | undefined;
  readonly webhooks: HttpPlugins;
  readonly now: number;
}

export interface Subject {
  readonly source: KubeObject;
  readonly previous: PlacementSpec | undefined;
  /** A held edit goes on waiting, and a toleration has yet to run out. */
  readonly asOfNow?: boolean;
  /** As `skerry withdraw` would ask. */
  readonly withdraw?: RemovalAction;
}

export class Stage {
  readonly #subjects: ReadonlyMap<string, Subject>;
  readonly #setting: Setting;
  readonly #fleet: readonly Cluster[];
  readonly #rooms: ReadonlyMap<string, Room | undefined>;
  readonly #workloads = new Map<string | undefined, Map<string, Placed>>();
  readonly #decided = new Map<string, PlacementSpec | undefined>();
  readonly #leaders = new Leaders();

  constructor(subjects: ReadonlyMap<string, Subject>, setting: Setting) {
    this.#subjects = subjects;
    this.#setting = setting;
    this.#fleet = setting.fleet.toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
    this.#rooms = new Map(
      this.#fleet.map(({ metadata, status }) => [
        metadata.name,
        status?.resources && new Room(stockOfStatus(status.resources)),
      ]),
    );
    for (const [key, { spec }] of setting.placed ?? []) if (!subjects.has(key)) this.#leaders.set(key, spec);
  }

  situationOf(subject: Subject): Situation {
    const { source, previous, asOfNow, withdraw } = subject;
    const { overrides, profiles, types } = this.#setting;
    return {
      source,
      previous,
      policies: inReachOf(source, this.#setting.policies),
      overrides: inReachOf(source, overrides),
      types,
      epoch: previous?.run?.epoch ?? 0,
      profiles,
      fleet: this.#fleet,
      world: this.#worldOf(subject),
      rebalance: false,
      approved: asOfNow ? undefined : previous?.held,
      withdraw,
      withdrawalId: "",
    };
  }

  /** Returns the keys of the objects that the decision asks something new of. */
  record({ source, previous }: Subject, spec: PlacementSpec | undefined): string[] {
    const { key, runsPods, size, pod } = workloadOf(this.#setting.types.read(source));
    this.#decided.set(key, spec);
    if (runsPods) {
      const { namespace } = source.metadata;
      const placed = { source, spec, policies: inReachOf(source, this.#setting.policies) };
      this.#workloads.set(
        namespace,
        (this.#workloads.get(namespace) ?? new Map<string, Placed>()).set(key, placed),
      );
    }
    for (const { name, replicas = size } of spec?.clusters ?? []) {
      const had = previous?.clusters.find((share) => share.name === name);
      this.#rooms.get(name)?.reserve(key, pod, replicas - (had ? (had.replicas ?? size) : 0));
    }
    return this.#leaders
      .set(key, spec && { ...spec, withdrawals: undefined })
      .map(({ follower }) => follower);
  }

  #worldOf({ source, previous, asOfNow }: Subject): World {
    const { now, types, policies, placed } = this.#setting;
    const { namespace } = source.metadata;
    const workload = workloadOf(types.read(source));
    const running = runningOf(workload, previous);
    const neighbours = () =>
      (namespace ? [this.#workloads.get(namespace)] : [...this.#workloads.values()]).flatMap((some) => [
        ...(some?.values() ?? []),
      ]);
    return {
      now,
      confidentSince: isInDoubt(this.#fleet) ? undefined : 0,
      taintedSince: () => (asOfNow ? now : 0),
      roomIn: (member) => this.#rooms.get(member),
      isCounting: () => false,
      runningIn: (member) => ({ count: running(member) }),
      stuckIn: () => undefined,
      readyIn: () => Infinity,
      ceilingIn: () => Infinity,
      holdsLatest: () => true,
      isNeededIn: (member, policy) =>
        this.#fleet.some(
          (cluster) => cluster.metadata.name === member && isNeededBy(neighbours(), cluster, policy),
        ),
      following: () =>
        this.#leaders.followingOf(workload.key, (leader) => {
          const known = this.#subjects.get(leader)?.source;
          return !known || bind(known, inReachOf(known, policies)).kind === "bound" ? "bound" : "unbound";
        }),
      isExported: () => {
        const key = exportKeyOf(workload.key);
        return (
          key !== undefined && (this.#subjects.has(key) || placed?.has(key) === true || isListed(previous))
        );
      },
      isApiComingTo: (member) => {
        const crd = types.crdOf(source);
        if (!crd) return false;
        const key = dependencyKey(undefined, CRD, crd.metadata.name);
        const spec = this.#decided.get(key) ?? placed?.get(key)?.spec;
        return reaches(member, types.read(crd), spec, inReachOf(crd, policies));
      },
      attemptIn: () => undefined,
      missingSince: () => 0,
      isLarge: () => false,
    };
  }
}

const isListed = (spec: PlacementSpec | undefined) =>
  spec?.dependencies?.some(({ kind, former }) => kind === SERVICE_EXPORT && !former) ?? false;

const inReachOf = <Item extends KubeObject>(
  { metadata: { namespace } }: KubeObject,
  policies: readonly Item[],
) => policies.filter(({ metadata }) => !metadata.namespace || metadata.namespace === namespace);

function runningOf({ size }: Workload, previous: PlacementSpec | undefined): (member: string) => number {
  const [shares, cramped] = [indexByName(previous?.clusters), indexByName(previous?.beyondRoom)];
  return (member) => {
    const share = shares.get(member);
    return share ? Math.max(0, (share.replicas ?? size) - (cramped.get(member)?.replicas ?? 0)) : 0;
  };
}
