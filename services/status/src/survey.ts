import { type Assessment, assessShare, assessWithdrawal, type Subject } from "./assess.ts";
import { crampedOf } from "./cramped.ts";
import type { Facts } from "./member-view.ts";

const NO_FACTS: Facts = { order: undefined, outcome: undefined, seen: undefined };

export interface Members {
  factsIn(name: string): Facts | undefined;
  /** Why it is away, if it is. */
  absenceOf(name: string): string | undefined;
}

export interface Survey {
  /** The copies that the object's status is made from. */
  readonly parts: readonly Assessment[];
  /** Those that the Placement lists. */
  readonly members: readonly Assessment[];
}

export function survey(subject: Subject, fleet: Members): Survey {
  const { spec } = subject.placement;
  const factsIn = (name: string) => fleet.factsIn(name) ?? NO_FACTS;
  const shares = spec.clusters.map((share) => ({
    ...assessShare(subject, share, fleet.absenceOf(share.name), factsIn(share.name)),
    cramped: crampedOf(spec, share, factsIn(share.name)),
  }));
  const leaving = (spec.withdrawals ?? []).map((entry) =>
    assessWithdrawal(entry, fleet.absenceOf(entry.cluster), factsIn(entry.cluster)),
  );
  // The work that an unjoined member took with it is not done anywhere else.
  const departed = subject.source?.runsOnce ? (spec.departed ?? []) : [];
  const owing = departed.map((share) => assessShare(subject, share, "it is no longer a member", NO_FACTS));
  return { parts: [...shares, ...owing], members: [...shares, ...leaving] };
}
