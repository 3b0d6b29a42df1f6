import type { PlacementSpec } from "@skerry/api";
import { type Workload, workloadOf } from "@skerry/decide";
import type { Fleet, HubView } from "@skerry/runtime";
import { isPastStarting } from "./copy-state.ts";
import type { LiveMember } from "./member.ts";

/**
 * Keeps each member's reservations equal to the replicas that were decided for it and have no node
 * yet. They follow from the Placements and the pods, so a restart rebuilds them and none can leak.
 */
export class Reservations {
  readonly #view: HubView;
  readonly #members: Fleet<LiveMember>;
  /** Decisions on their way to the hub, which the view does not show yet. */
  readonly #unwritten = new Map<string, PlacementSpec>();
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

  /** To be called before room is read. */
  balance(): void {
    for (const key of this.#outdated) this.#reserve(key);
    this.#outdated.clear();
  }

  #reserve(key: string): void {
    const reading = this.#view.reading(key);
    const workload = reading && workloadOf(reading);
    const spec = workload?.pod && (this.#unwritten.get(key) ?? this.#view.placementOf(key)?.spec);

    const reserved: string[] = [];
    for (const { name, replicas } of spec?.clusters ?? []) {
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
