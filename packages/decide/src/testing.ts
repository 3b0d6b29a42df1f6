/** A fleet on paper, for the tests of the pure decision. */
import {
  type Attempt,
  Cluster,
  isInDoubt,
  type OverridePolicy,
  type PlacementSpec,
  Policy,
  type SchedulerProfile,
  targetOf,
} from "@skerry/api";
import { builtInTypes } from "@skerry/interpret";
import type { KubeObject } from "@skerry/kube";
import { decide } from "./decide.ts";
import { UNLED } from "./leaders.ts";
import { Room } from "./room/room.ts";
import { stockOfStatus } from "./room/stock.ts";
import type { Decided, Situation } from "./situation.ts";
import type { Stuck } from "./world.ts";

const STORED = { uid: "u", resourceVersion: "1", generation: 1 };
const API_VERSIONS: Record<string, string> = {
  Deployment: "apps/v1",
  StatefulSet: "apps/v1",
  DaemonSet: "apps/v1",
  Job: "batch/v1",
};

export const aSource = (kind: string, spec?: object, metadata: object = {}): KubeObject => ({
  apiVersion: API_VERSIONS[kind] ?? "v1",
  kind,
  metadata: { namespace: "shop", name: "web", ...STORED, ...metadata },
  spec,
});

export const podsOf = (cpu: string, more: object = {}) => ({
  template: { spec: { containers: [{ resources: { requests: { cpu } } }], ...more } },
});

/** Each replica asks for one CPU. */
export const web = (replicas: number, metadata?: object) =>
  aSource("Deployment", { replicas, ...podsOf("1") }, metadata);

export const aPolicy = (spec: object, name = "p", namespace = "shop", generation = 1) =>
  Policy.parse({
    apiVersion: "skerry.dev/v1alpha1",
    kind: namespace ? "PropagationPolicy" : "ClusterPropagationPolicy",
    metadata: { name, namespace, ...STORED, generation },
    spec: { resourceSelectors: [{}], ...spec },
  });

export interface Traits {
  /** The free CPUs of each node, before the object's own pods. Absent: nothing is known of its room. */
  readonly nodes?: readonly number[] | undefined;
  readonly awaySince?: number | undefined;
  readonly labels?: object;
  readonly spec?: object;
  readonly apis?: object[];
}

export function aCluster(name: string, { nodes, awaySince, labels, spec = {}, apis }: Traits = {}): Cluster {
  const status = awaySince === undefined ? "True" : "False";
  const lastTransitionTime = new Date(awaySince ?? 0).toISOString();
  const resources = nodes && {
    nodes: nodes.map((cpu) => ({
      count: 1,
      available: { cpu: String(cpu) },
      allocatable: { cpu: String(Math.max(cpu, 16)) },
    })),
  };
  return Cluster.parse({
    apiVersion: "skerry.dev/v1alpha1",
    kind: "Cluster",
    metadata: { name, labels: { name, ...labels }, ...STORED },
    spec,
    status: {
      conditions: [{ type: "Ready", status, reason: "", message: "", lastTransitionTime }],
      resources,
      apis,
    },
  });
}

/** One object's life. Its pods are taken to be reserved where they were sent, and ready unless `ready` says otherwise. */
export class Story {
  now = 1_000_000;
  source: KubeObject;
  policy: Policy | undefined;
  profiles: SchedulerProfile[] = [];
  spec: PlacementSpec | undefined;
  members: Record<string, Traits>;
  ready: Record<string, number | undefined> = {};
  ceilings: Record<string, number> = {};
  stuck: Record<string, Stuck> = {};
  needed: string[] = [];
  behind: string[] = [];
  isLarge = false;
  following = UNLED;
  attempts: Record<string, Omit<Attempt, "name">> = {};
  overrides: OverridePolicy[] = [];
  overrideLostAt = 0;
  types = builtInTypes;
  epoch = 1;
  #confidentSince: number | undefined = 0;

  constructor(
    source: KubeObject,
    policy: object | undefined,
    members: Record<string, Traits> = { a: {}, b: {}, c: {} },
  ) {
    this.source = source;
    this.policy = policy && aPolicy(policy);
    this.members = members;
    this.step();
  }

  /** What the members are sent. */
  get shares(): Record<string, number | undefined> {
    return Object.fromEntries(this.spec?.clusters.map(({ name, replicas }) => [name, replicas]) ?? []);
  }

  get target(): Record<string, number | undefined> {
    return Object.fromEntries(
      this.spec ? targetOf(this.spec).map(({ name, replicas }) => [name, replicas]) : [],
    );
  }

  situation(more: Partial<Situation> = {}): Situation {
    const fleet = Object.entries(this.members).map(([name, traits]) => aCluster(name, traits));
    this.#confidentSince = isInDoubt(fleet) ? undefined : (this.#confidentSince ?? this.now);
    const rooms = new Map(
      fleet.map(({ metadata, status }) => [
        metadata.name,
        status?.resources && new Room(stockOfStatus(status.resources)),
      ]),
    );
    const world: Situation["world"] = {
      now: this.now,
      confidentSince: this.#confidentSince,
      taintedSince: () => 1_000_000,
      roomIn: (name) => rooms.get(name),
      isCounting: () => false,
      runningIn: () => ({ count: 0 }),
      stuckIn: (name) => this.stuck[name],
      readyIn: (name) =>
        this.members[name]?.awaySince !== undefined
          ? undefined
          : name in this.ready
            ? this.ready[name]
            : Infinity,
      ceilingIn: (name) => this.ceilings[name] ?? Infinity,
      holdsLatest: (name) => !this.behind.includes(name),
      isNeededIn: (name) => this.needed.includes(name),
      following: () => this.following,
      isExported: () => false,
      isApiComingTo: () => false,
      attemptIn: (name) => this.attempts[name],
      missingSince: () => this.overrideLostAt,
      isLarge: () => this.isLarge,
    };
    const { source, spec: previous, profiles, overrides, types, epoch } = this;
    const policies = this.policy ? [this.policy] : [];
    return {
      source,
      previous,
      policies,
      overrides,
      types,
      epoch,
      profiles,
      fleet,
      world,
      rebalance: false,
      approved: undefined,
      withdraw: undefined,
      withdrawalId: "id",
      ...more,
    };
  }

  step(more?: Partial<Situation>): Decided {
    const decision = decide(this.situation(more));
    if (decision.kind !== "decided") throw new Error(`the decision is waiting: ${decision.kind}`);
    this.spec = decision.spec;
    return decision;
  }

  scale(replicas: number): this {
    return this.change({ replicas });
  }

  change(spec: object): this {
    this.source = { ...this.source, spec: { ...(this.source["spec"] as object), ...spec } };
    return this.#go();
  }

  edit(policy: object | undefined): this {
    this.policy = policy && aPolicy(policy, "p", "shop", (this.policy?.metadata.generation ?? 0) + 1);
    return this.#go();
  }

  set(name: string, traits: Traits): this {
    this.members[name] = { ...this.members[name], ...traits };
    return this.#go();
  }

  unjoin(name: string): this {
    delete this.members[name];
    return this.#go();
  }

  stop(...names: string[]): this {
    for (const name of names) this.members[name] = { ...this.members[name], awaySince: this.now };
    return this.#go();
  }

  start(name: string): this {
    return this.set(name, { awaySince: undefined });
  }

  wait(seconds: number): this {
    this.now += seconds * 1000;
    return this.#go();
  }

  #go(): this {
    this.step();
    return this;
  }
}

export const only = (...names: string[]) => ({ clusters: names.map((name) => ({ name })) });
export const weights = (byName: Record<string, number>) => ({
  mode: "Divide",
  clusters: Object.entries(byName).map(([name, weight]) => ({ name, weight })),
});
export const DIVIDE = { mode: "Divide" };
