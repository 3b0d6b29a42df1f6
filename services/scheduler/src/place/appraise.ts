import { podNeedsOf } from "@skerry/api";
import type { Member, Request } from "../plugins/plugin.ts";

/** What members are worth to one object. Each figure is worked out when it is first needed. */
export class Appraisal {
  /** Its pods ask for something else than the ones that run. */
  readonly reshaped: boolean;
  readonly #request: Request;
  readonly #capacities = new Map<string, number>();

  constructor(request: Request) {
    const { needs } = request.before;
    this.#request = request;
    this.reshaped = needs !== undefined && needs !== podNeedsOf(request.workload.source)?.digest;
  }

  /** The most replicas that the member has room for, those that it has included. */
  capacityOf({ name, share }: Member): number {
    let capacity = this.#capacities.get(name);
    if (capacity !== undefined) return capacity;

    const { workload, world, profile } = this.#request;
    const { key, pod } = workload;
    const room = profile.fits ? world.roomIn(name) : undefined;
    if (!room || !pod) capacity = Infinity;
    else if (share && this.reshaped) capacity = room.capacityAfterChange(key, pod, world.runningIn(name));
    else capacity = room.capacityFor(key, pod, world.runningIn(name));
    this.#capacities.set(name, capacity);
    return capacity;
  }

  couldHost({ name }: Member): boolean {
    const { workload, world } = this.#request;
    return !workload.pod || (world.roomIn(name)?.couldHost(workload.pod) ?? true);
  }

  /** The weighted sum of the built-in scores, if the member had this many of the pods. */
  scoreOf(member: Member, pods: number): number {
    const { workload, world, profile } = this.#request;
    const own = member.share ? (member.share.replicas ?? workload.size) : 0;
    const load = (workload.pod && world.roomIn(member.name)?.loadAfter(workload.pod, pods - own)) ?? [];
    return profile.scores.reduce(
      (total, { score, weight }) => total + weight * score(member, load, this.#request),
      0,
    );
  }
}
