import { randomUUID } from "node:crypto";
import {
  APPROVAL,
  CRD,
  isAway,
  isEnded,
  type PlacementSpec,
  REBALANCE_REQUEST,
  RemovalAction,
  WITHDRAWAL_REQUEST,
  exportedKeyOf,
  exportKeyOf,
} from "@skerry/api";
import {
  decide,
  type Edit,
  type Following,
  type Situation,
  type Stuck,
  type Workload,
  workloadOf,
  type World,
} from "@skerry/decide";
import { dependencyKey, editionOf, reaches, runsPods } from "@skerry/interpret";
import type { KubeObject } from "@skerry/kube";
import type { Context, Fleet, WorkQueue } from "@skerry/runtime";
import { Brake } from "./brake.ts";
import { attemptOf, ceilingOf, isRefusedByQuota, readyOf } from "./copy-state.ts";
import { Followers } from "./followers.ts";
import { LostOverrides } from "./lost-overrides.ts";
import { Refusals } from "./refusals.ts";
import { Reservations } from "./reservations.ts";
import type { LiveMember } from "./member.ts";
import { Neighbours } from "./neighbours.ts";
import { Timers } from "./timers.ts";

/** How long decisions wait for the room of a member that has just joined, before they do without. */
const COUNT_PATIENCE_MS = 5000;

/** Gathers, from the view of the hub and from the bus, all that one decision reads. */
export class Surroundings {
  readonly reservations: Reservations;
  readonly #context: Context;
  readonly #members: Fleet<LiveMember>;
  readonly #timers: Timers;
  readonly #brake: Brake;
  readonly #neighbours: Neighbours;
  readonly #followers: Followers;
  readonly #lostOverrides: LostOverrides;
  readonly #refusals = new Refusals();
  /** Since when decisions have waited for each member's count, by its Cluster's UID. */
  readonly #awaitedSince = new Map<string, number>();

  constructor(context: Context, members: Fleet<LiveMember>, queue: WorkQueue, signal: AbortSignal) {
    const { view, settings } = context;
    this.#context = context;
    this.#members = members;
    this.reservations = new Reservations(view, members);
    this.#timers = new Timers(context, signal);
    this.#brake = new Brake(view, settings.maxWithdrawals, (key) => this.#editOf(key), signal);
    this.#neighbours = new Neighbours(view, (keys) => queue.replay(keys), signal);
    this.#followers = new Followers(view, (key) => queue.add(key), signal);
    this.#lostOverrides = new LostOverrides(view, signal);
    view.sourceChanges.listen((key) => {
      this.reservations.outdate(key);
      if (!view.object(key)) this.#refusals.forget(key);
      const exported = exportedKeyOf(key);
      if (exported) queue.add(exported);
    }, signal);
  }

  situationOf(source: KubeObject, previous: PlacementSpec | undefined): Situation {
    const { view } = this.#context;
    const workload = workloadOf(view.types.read(source));
    const requests = view.placementOf(workload.key)?.metadata.annotations;
    this.reservations.balance();
    return {
      source,
      previous,
      policies: view.policiesFor(source.metadata.namespace),
      overrides: view.overridesFor(source.metadata.namespace),
      types: view.types,
      epoch: view.snapshot?.epoch ?? 0,
      profiles: view.profiles(),
      fleet: view.clusters(),
      world: this.#worldOf(workload),
      rebalance: requests?.[REBALANCE_REQUEST] !== undefined,
      approved: requests?.[APPROVAL],
      withdraw: RemovalAction.options.find((action) => action === requests?.[WITHDRAWAL_REQUEST]),
      withdrawalId: randomUUID(),
    };
  }

  #worldOf(workload: Workload): World {
    const { view } = this.#context;
    const { key, source, reading } = workload;
    const placement = view.placementOf(key);
    const now = Date.now();
    let following: Following | undefined;
    const roomIn = (name: string) => {
      const cluster = view.cluster(name);
      return cluster && this.#members.get(name)?.roomOf(cluster);
    };
    return {
      now,
      confidentSince: this.#timers.confidentSince,
      taintedSince: (name, taint) => this.#timers.taintedSince(name, taint),
      roomIn,
      isCounting: (name) => this.#isCounting(name, now),
      runningIn: (name) => {
        const member = this.#members.get(name);
        return { count: member?.runningOf(workload, placement) ?? 0, nodes: member?.tallyOf(key)?.nodes };
      },
      stuckIn: (name) => {
        const isOverQuota =
          workload.hasOrdinals && workload.pod && (roomIn(name)?.quotaFor(workload.pod) ?? 0) < 0;
        return this.#stuckIn(name, key, isOverQuota ?? false);
      },
      readyIn: (name) => {
        const member = this.#isPresent(name) ? this.#members.get(name) : undefined;
        const current = member?.currentOf(key);
        const share = placement?.spec.clusters.find((entry) => entry.name === name)?.replicas;
        return current && readyOf(reading, current.copy, share, member?.outcomeOf(key), current.order);
      },
      ceilingIn: (name) => {
        const member = this.#members.get(name);
        const current = member?.currentOf(key);
        return current ? ceilingOf(current.order, member?.outcomeOf(key)) : Infinity;
      },
      // A run may yet take the member back to the form before.
      holdsLatest: (name, spec) =>
        view.releases.runsOf(key).every(({ status }) => isEnded(status)) &&
        this.#members.get(name)?.editionOf(key) === editionOf(reading, spec, view.cluster(name)),
      isNeededIn: (name, policy) => this.#neighbours.isNeeded(key, name, policy),
      following: () => (following ??= this.#followers.followingOf(key)),
      isExported: () => view.object(exportKeyOf(key) ?? "") !== undefined,
      isApiComingTo: (name) => {
        const crdKey = dependencyKey(undefined, CRD, reading.type.crd ?? "");
        const crd = view.reading(crdKey);
        return (
          crd !== undefined && reaches(name, crd, view.placementOf(crdKey)?.spec, view.policiesFor(undefined))
        );
      },
      attemptIn: (name, run) => {
        const member = this.#members.get(name);
        return attemptOf(reading, run, member?.lastCopyOf(key), member?.outcomeOf(key));
      },
      missingSince: (override) => this.#lostOverrides.since(override, source.metadata.namespace),
      isLarge: (edit) => this.#brake.isLarge(edit),
    };
  }

  #isCounting(name: string, now: number): boolean {
    if (this.#members.get(name)?.isCounted) return false;
    const uid = this.#context.view.cluster(name)?.metadata.uid ?? "";
    if (!this.#awaitedSince.has(uid)) this.#awaitedSince.set(uid, now);
    return now - (this.#awaitedSince.get(uid) ?? now) < COUNT_PATIENCE_MS;
  }

  #isPresent(name: string): boolean {
    const cluster = this.#context.view.cluster(name);
    return cluster !== undefined && !isAway(cluster);
  }

  /** A StatefulSet's status does not tell of refused pods, so for one the quota's own figures stand in. */
  #stuckIn(name: string, key: string, isOverQuota: boolean): Stuck | undefined {
    const member = this.#members.get(name);
    const copy = member?.copyOf(key);
    if (!member?.isCounted || !copy) return undefined;

    const refusedSince = this.#refusals.track(key, name, isOverQuota || isRefusedByQuota(copy));
    const tally = member.tallyOf(key);
    return { running: tally?.bound ?? 0, since: tally?.stuckSince ?? refusedSince };
  }

  #editOf(key: string): Edit | undefined {
    const { view } = this.#context;
    const [source, placement] = [view.object(key), view.placementOf(key)];
    if (!source || !placement || !runsPods(view.types.of(source))) return undefined;
    const situation = this.situationOf(source, placement.spec);
    return decide({ ...situation, world: { ...situation.world, isLarge: () => false } }).edit;
  }
}
