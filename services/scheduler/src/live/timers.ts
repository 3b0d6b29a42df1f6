import { describeTaint, isAway, isInDoubt, type Taint } from "@skerry/api";
import type { Context } from "@skerry/runtime";

/**
 * The times that fail-over counts from. They are kept in memory only, so a restart starts them afresh,
 * as does any stretch in which the hub could not be seen. That can delay a move, and never hastens one.
 */
export class Timers {
  readonly #context: Context;
  #confidentSince: number | undefined;
  #tainted = new Map<string, number>();
  #doubting = false;

  constructor(context: Context, signal: AbortSignal) {
    this.#context = context;
    context.view.fleetChanges.listen(() => this.#update(), signal);
    this.#update();
  }

  get confidentSince(): number | undefined {
    return this.#confidentSince;
  }

  taintedSince(member: string, taint: Taint): number {
    return this.#tainted.get(`${member} ${describeTaint(taint)}`) ?? Date.now();
  }

  #update(): void {
    const { view, log } = this.#context;
    const fleet = view.clusters();
    const now = Date.now();
    const doubting = isInDoubt(fleet);
    this.#confidentSince = view.trusted && !doubting ? (this.#confidentSince ?? now) : undefined;
    if (!view.trusted) return;

    const taints = fleet.flatMap(
      ({ metadata, spec }) => spec.taints?.map((taint) => `${metadata.name} ${describeTaint(taint)}`) ?? [],
    );
    this.#tainted = new Map(taints.map((taint) => [taint, this.#tainted.get(taint) ?? now]));
    if (doubting === this.#doubting) return;

    this.#doubting = doubting;
    const away = fleet.filter(isAway).map(({ metadata }) => metadata.name);
    if (doubting) log.warn({ away }, "most members are away, so nothing fails over");
    else log.info("most members answer again, and the fail-over timers start afresh");
  }
}
