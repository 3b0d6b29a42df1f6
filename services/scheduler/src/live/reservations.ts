import type { PlacementSpec } from "@skerry/api";
import { type Workload, workloadOf } from "@skerry/decide";
import type { Fleet, HubView } from "@skerry/runtime";
import { isPastStarting } from "./copy-state.ts";
import type { LiveMember } from "./member.ts";

type Shares = readonly Pick<PlacementSpec["clusters"][number], "name" | "replicas">[];

/** How many pods a member must have room for. */
export interface Growth {
  readonly member: string;
  readonly pods: number;
}

/**
 * Keeps each member's reservations equal to the replicas that were decided for it and have no node
 * yet. They follow from the Placements and the pods, so a restart rebuilds them and none can leak.
 */
export class Reservations {
  readonly #view: HubView;
  readonly #members: Fleet<LiveMember>;
  /** Decisions on their way to the hub, which the view does not show yet. */
  readonly #unwritten = new Map<string, PlacementSpec>();
  /** The same of other replicas. */
  readonly #claimed = new Map<string, Shares>();
  readonly #reservedIn = new Map<string, readonly string[]>();
  readonly #outdated = new Set<string>();

  constructor(view: HubView, members: Fleet<LiveMember>) {
    this.#view = view;
    this.#members = members;
  }

  outdate(key: string): void {
    this.#outdated.add(key);
  }

  /** Reserves room for a decision. It must be called in the same turn in which that was made. */
  promise(key: string, spec: PlacementSpec): void {
    this.#unwritten.set(key, spec);
    this.#outdated.add(key);
  }

  /** The decision was written, or never will be. */
  settle(key: string): void {
    if (this.#unwritten.delete(key)) this.#outdated.add(key);
  }

  /** Reserves room for another replica's decision, or with none, ceases to. */
  expect(key: string, shares: Shares | undefined): void {
    if (shares) this.#claimed.set(key, shares);
    else this.#claimed.delete(key);
    this.#outdated.add(key);
  }

  /** Where a decision puts more pods than the Placement has. What it sends knowingly without room is left out. */
  growthOf(key: string, { clusters, beyondRoom }: PlacementSpec): Growth[] {
    const workload = this.#workloadOf(key);
    if (!workload?.pod) return [];
    const before = this.#view.placementOf(key)?.spec.clusters;
    return clusters.flatMap(({ name, replicas = workload.size }) => {
      const beyond = beyondRoom?.find((count) => count.name === name)?.replicas ?? 0;
      const had = before?.find((share) => share.name === name);
      return replicas > (had ? (had.replicas ?? workload.size) : 0)
        ? [{ member: name, pods: replicas - beyond }]
        : [];
    });
  }

  /** Whether they fit after all that others have reserved. */
  hasRoom(key: string, growth: readonly Growth[]): boolean {
    const workload = this.#workloadOf(key);
    const pod = workload?.pod;
    if (!pod) return true;
    this.balance();
    this.outdate(key);
    return growth.every(({ member: name, pods }) => {
      const [member, cluster] = [this.#members.get(name), this.#view.cluster(name)];
      const room = cluster && member?.roomOf(cluster);
      if (!member || !room) return true;
      // Packed ahead of the others, its own reservation would push them out and seem to fit.
      room.reserve(key, undefined, 0);
      const count = member.runningOf(workload, this.#view.placementOf(key));
      return room.capacityFor(key, pod, { count }, pods) >= pods;
    });
  }

  /** To be called before room is read. */
  balance(): void {
    for (const key of this.#outdated) this.#reserve(key);
    this.#outdated.clear();
  }

  #workloadOf(key: string): Workload | undefined {
    const reading = this.#view.reading(key);
    return reading && workloadOf(reading);
  }

  #reserve(key: string): void {
    const workload = this.#workloadOf(key);
    const spec = workload?.pod && (this.#unwritten.get(key) ?? this.#view.placementOf(key)?.spec);
    const claimed = workload?.pod && !this.#unwritten.has(key) ? this.#claimed.get(key) : undefined;
    const shares = claimed ?? spec?.clusters;

    const reserved: string[] = [];
    for (const { name, replicas } of shares ?? []) {
      if (spec?.run?.clusters?.some((attempt) => attempt.name === name && attempt.state !== "Started"))
        continue;
      const member = this.#members.get(name);
      const count = member && workload ? this.#waitingIn(member, workload, replicas ?? workload.size) : 0;
      if (count <= 0) continue;
      member?.reservations.reserve(key, workload?.pod, count);
      reserved.push(name);
    }
    for (const name of this.#reservedIn.get(key) ?? []) {
      if (!reserved.includes(name)) this.#members.get(name)?.reservations.reserve(key, undefined, 0);
    }
    if (reserved.length > 0) this.#reservedIn.set(key, reserved);
    else this.#reservedIn.delete(key);
  }

  #waitingIn(member: LiveMember, workload: Workload, share: number): number {
    const { key, source, mobility } = workload;
    const outcome = member.outcomeOf(key);
    const state = outcome?.state;
    const replicas = (outcome?.state === "Applied" ? outcome.replicas : undefined) ?? share;
    const copy = member.copyOf(key);
    if (!copy && (state === "Refused" || state === "Conflict")) return 0;
    if (copy && mobility === "once" && isPastStarting(source, copy)) return 0;

    const tally = member.tallyOf(key);
    return replicas - member.runningOf(workload, this.#view.placementOf(key)) - (tally?.unschedulable ?? 0);
  }
}
