import { conditionOf, type Finding } from "@skerry/api";
import type { Fleet, HubView } from "@skerry/runtime";
import type { MemberView } from "./member-view.ts";

/** Long enough for a watcher that was killed to be replaced. */
const SILENCE_MS = 20_000;

/** Judges the members by their watchers' reports, or by the lack of them. */
export class Readiness {
  readonly #view: HubView;
  readonly #members: Fleet<MemberView>;
  #trustedAt = performance.now();

  constructor(view: HubView, members: Fleet<MemberView>, signal: AbortSignal) {
    this.#view = view;
    this.#members = members;
    // While the hub was away, the watcher could not have started on a member. That time does not count.
    let known = view.trusted;
    view.fleetChanges.listen(() => {
      if (view.trusted !== known) [known, this.#trustedAt] = [view.trusted, performance.now()];
    }, signal);
  }

  /** How long it may yet be silent before that means something. */
  patienceLeft(member: MemberView): number {
    return Math.max(member.heard?.at ?? member.openedAt, this.#trustedAt) + SILENCE_MS - performance.now();
  }

  /** Undefined while we have not listened for long enough. */
  judge(member: MemberView): Finding | undefined {
    const type = "Ready";
    if (this.patienceLeft(member) <= 0) {
      const message = `the watcher has not reported on it for ${SILENCE_MS / 1000} s`;
      return { type, status: "Unknown", reason: "Silent", message };
    }
    if (!member.heard || performance.now() - member.heard.at >= SILENCE_MS) return undefined;
    const { health } = member.heard;
    return health.ready
      ? { type, status: "True", reason: "Ready", message: "" }
      : { type, status: "False", reason: health.reason, message: health.message };
  }

  /**
   * The judgement, or else the one on record. The record comes through the watcher, so it cannot be
   * relied on to say that the watcher is down. Where they agree, its message is the steadier.
   */
  of(name: string): Finding | undefined {
    const member = this.#members.get(name);
    const judged = member && this.judge(member);
    const recorded = conditionOf(this.#view.cluster(name)?.status?.conditions, "Ready");
    if (!judged || !recorded) return judged ?? recorded;
    return recorded.reason === judged.reason ? { ...judged, message: recorded.message } : judged;
  }

  /** Why a member is away. Undefined if it is not, or has not been judged. */
  absence(name: string): string | undefined {
    if (!this.#view.cluster(name)) return "it is no longer a member";
    const ready = this.of(name);
    return ready && ready.status !== "True" ? ready.message : undefined;
  }
}
