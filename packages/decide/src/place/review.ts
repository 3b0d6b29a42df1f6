import { targetOf } from "@skerry/api";
import { digestOf } from "@skerry/kube";
import { isLeaving, type Member, type Request } from "../plugins/plugin.ts";
import { domainsLacking } from "../plugins/select/topology-spread.ts";
import { indexByName, replicasIn } from "../shares.ts";
import { type FailbackReview, reviewFailback } from "./failback.ts";
import { type MigrationReview, reviewMigration } from "./migration.ts";
import { digestOfRules, isDivided } from "./rules.ts";

/** What has happened since the last decision. */
export interface Review extends FailbackReview, MigrationReview {
  readonly basis: string | undefined;
  /** The object, the rules or the basis has changed. */
  readonly isNews: boolean;
}

export function review(judged: readonly Member[], request: Request): Review {
  const { before, workload, rules } = request;
  const { members, failback, returning } = reviewFailback(judged, request);
  const { limits, due, recheckAt } = reviewMigration(members, request);
  const basis = basisOf(members, request);
  return {
    members,
    failback,
    returning: withReprieved(returning, judged, request),
    limits,
    due,
    recheckAt: members.reduce(
      (first, { verdict }) => (verdict?.until ? Math.min(first, verdict.until) : first),
      recheckAt,
    ),
    basis,
    isNews:
      before.inputs !== workload.reading.inputs ||
      before.basis !== basis ||
      !before.policy ||
      digestOfRules(before.policy.rules) !== digestOfRules(rules),
  };
}

/** Nothing calls for a new decision. Room never does, or replicas would follow it to and fro. */
export function isSettled({ members, isNews, due, returning }: Review, request: Request): boolean {
  const { before, rules, workload, profile, motive } = request;
  if (isNews || due || returning.size > 0 || motive || before.frozen) return false;
  if (members.some((member) => member.share && isLeaving(member))) return false;
  // Choosing among duplicates again gives the same, and is only worth sparing a plug-in.
  if (!isDivided(request)) return profile.webhooks.length > 0 && members.some(({ share }) => share);

  const target = targetOf(before);
  const serving = members.filter(({ share }) => share?.replicas);
  return target.length > 0 && replicasIn(target) === workload.size && domainsLacking(serving, rules) === 0;
}

/** A member that is fit again before it has been left keeps what has not been replaced yet. */
function withReprieved(
  returning: Review["returning"],
  judged: readonly Member[],
  { before, workload, motive }: Request,
) {
  if (!before.move?.evicted || motive) return returning;
  const sent = indexByName(before.clusters);
  const reprieved = judged
    .filter(({ name, verdict }) => !verdict && before.move?.evicted?.includes(name))
    .map(({ name }) => [name, Math.min(workload.size, sent.get(name)?.replicas ?? 0)] as const);
  return new Map([...reprieved, ...returning]);
}

/** Kept only where the members decide more than the shares show. Elsewhere it would cost a write for each flap. */
function basisOf(members: readonly Member[], request: Request): string | undefined {
  const { rules, profile } = request;
  if (profile.webhooks.length === 0 && (rules.avoidDisruption || !isDivided(request))) return undefined;
  const open = rules.pinned ? [] : members.filter(({ verdict }) => !verdict);
  return digestOf([profile.digest, open.map(({ name, cluster }) => [name, cluster.metadata.labels])]);
}
