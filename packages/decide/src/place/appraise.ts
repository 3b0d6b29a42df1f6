import type { Member, Request } from "../plugins/plugin.ts";

/** What members are worth to one object. Each figure is worked out when it is first needed. */
export class Appraisal {
  /** Its pods ask for something else than the ones that run. */
  readonly reshaped: boolean;
  readonly #request: Request;
  readonly #enough: number;
  readonly #capacities = new Map<string, number>();

  /** @param enough Capacities need only be exact below this. */
  constructor(request: Request, enough = Infinity) {
    this.#enough = enough;
    const { needs } = request.before;
    this.#request = request;
    this.reshaped = needs !== undefined && needs !== request.workload.reading.needs?.digest;
  }

  /** The most replicas that the member has room for, those that it has included. */
  capacityOf(member: Member): number {
    const capacity = this.#capacities.get(member.name) ?? this.#measure(member, this.#enough);
    this.#capacities.set(member.name, capacity);
    return capacity;
  }

  /** The same up to a bound, which spares counting most of a roomy member's nodes. */
  capacityUpTo(member: Member, pods: number): number {
    return Math.min(pods, this.#measure(member, pods));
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

  #measure({ name, share }: Member, enough: number): number {
    const { workload, world, profile } = this.#request;
    const { key, pod } = workload;
    const room = profile.fits ? world.roomIn(name) : undefined;
    if (!room || !pod) return Infinity;
    if (share && this.reshaped) return room.capacityAfterChange(key, pod, world.runningIn(name));
    return room.capacityFor(key, pod, world.runningIn(name), enough);
  }
}
