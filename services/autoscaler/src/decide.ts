/**
 * One round of one HPA.
 *
 * Guarantees: the count stays within the HPA's bounds. Within them it never falls while anything is
 * unknown, and a round with a gap counts in the down-scale window as a wish to stay.
 */
import type { Finding } from "@skerry/api";
import { type History, limitRate, stabilize, withRecommendation } from "./behavior.ts";
import { poolOf, type Survey } from "./pool.ts";
import { type Proposal, propose, type Reading } from "./propose.ts";
import { describeGauge, isSupported, type Spec } from "./spec.ts";

const GAPS_NAMED = 5;

export interface Decision {
  readonly replicas: number;
  /** For people, should the count change. */
  readonly cause: string;
  /** One for each of the spec's metrics. */
  readonly readings: readonly (Reading | undefined)[];
  readonly findings: readonly Finding[];
  readonly isComplete: boolean;
  readonly history: History;
}

export function decide(spec: Spec, survey: Survey, before: History, now: number): Decision {
  const { minReplicas, maxReplicas, behavior } = spec;
  const current = survey.replicas;
  const bound = (count: number) => Math.min(maxReplicas, Math.max(minReplicas, count));

  const { proposals, gaps, highest } = consult(spec, survey);
  const asked = highest?.replicas ?? current;
  const wanted = gaps.length > 0 ? Math.max(current, asked) : asked;
  // With no past to go by, as after a restart, the windows begin now.
  const past =
    before.recommendations.length > 0 ? before : withRecommendation(before, current, behavior, now);
  const stable = bound(stabilize(current, wanted, behavior, past, now));
  const isInBounds = bound(current) === current;
  const replicas = isInBounds ? limitRate(current, stable, behavior, past, now) : bound(current);

  const limit = (): Verdict => {
    if (replicas === maxReplicas && Math.max(wanted, current) > maxReplicas) return TOO_MANY;
    if (replicas === minReplicas && Math.min(wanted, current) < minReplicas) return TOO_FEW;
    if (isInBounds && replicas !== stable) return stable > current ? UP_LIMIT : DOWN_LIMIT;
    if (bound(asked) < bound(wanted)) return ["True", "MissingMetrics", `not scaling down: ${listOf(gaps)}`];
    return WITHIN_RANGE;
  };
  const ability = (): Verdict => {
    if (replicas !== current) return ["True", "SucceededRescale", `the target was scaled to ${replicas}`];
    if (stable === bound(wanted)) return READY;
    return wanted > stable ? UP_STABILIZED : DOWN_STABILIZED;
  };
  const activity = (): Verdict => {
    if (gaps.length === 0) return VALID;
    if (highest) return ["True", "PartialMetrics", `it can only scale up: ${listOf(gaps)}`];
    const reason = spec.metrics.some(isSupported) ? "FailedGetResourceMetric" : "UnsupportedMetric";
    return ["False", reason, listOf(gaps)];
  };
  const cause = () => {
    if (!isInBounds) return current > maxReplicas ? "above maxReplicas" : "below minReplicas";
    return replicas > current ? `${highest?.name} above target` : "all metrics below target";
  };

  return {
    replicas,
    cause: cause(),
    readings: proposals.map((proposal) => (proposal.kind === "count" ? proposal.reading : undefined)),
    findings: [
      findingOf("AbleToScale", ability()),
      findingOf("ScalingActive", activity()),
      findingOf("ScalingLimited", limit()),
    ],
    isComplete: gaps.length === 0,
    history: withRecommendation(past, wanted, behavior, now),
  };
}

/** Asks each metric. The reports have sums for the supported ones, in their order. */
function consult({ metrics, behavior }: Spec, survey: Survey) {
  const supported = metrics.filter(isSupported);
  const gaps = new Set<string>(metrics.length > 0 ? [] : ["the HPA has no metric"]);
  let highest: { name: string; replicas: number } | undefined;

  const proposals: Proposal[] = [];
  for (const metric of metrics) {
    if (!isSupported(metric)) {
      gaps.add(metric.unsupported);
      proposals.push({ kind: "none", why: metric.unsupported });
      continue;
    }
    const pool = poolOf(survey, metric.gauge, supported.indexOf(metric));
    const proposal = propose(metric, pool, survey, behavior);
    proposals.push(proposal);
    if (proposal.kind === "none") gaps.add(proposal.why);
    else if (proposal.replicas > (highest?.replicas ?? -1)) {
      highest = { name: describeGauge(metric.gauge), replicas: proposal.replicas };
    }
    for (const gap of pool.gaps) gaps.add(gap);
  }
  return { proposals, gaps: [...gaps], highest };
}

function listOf(gaps: readonly string[]): string {
  const rest = gaps.length > GAPS_NAMED ? [`and ${gaps.length - GAPS_NAMED} more`] : [];
  return [...gaps.slice(0, GAPS_NAMED), ...rest].join("; ");
}

type Verdict = readonly [status: Finding["status"], reason: string, message: string];

const findingOf = (type: string, [status, reason, message]: Verdict): Finding => ({
  type,
  status,
  reason,
  message,
});

const READY: Verdict = ["True", "ReadyForNewScale", "no stabilization window holds it back"];
const UP_STABILIZED: Verdict = ["True", "ScaleUpStabilized", "it needed fewer within the window"];
const DOWN_STABILIZED: Verdict = ["True", "ScaleDownStabilized", "it may have needed more within the window"];
const VALID: Verdict = ["True", "ValidMetricFound", "every member has reported"];
const WITHIN_RANGE: Verdict = ["False", "DesiredWithinRange", "the count is within its limits"];
const TOO_MANY: Verdict = ["True", "TooManyReplicas", "the count is held at maxReplicas"];
const TOO_FEW: Verdict = ["True", "TooFewReplicas", "the count is held at minReplicas"];
const UP_LIMIT: Verdict = ["True", "ScaleUpLimit", "the count may not rise any faster"];
const DOWN_LIMIT: Verdict = ["True", "ScaleDownLimit", "the count may not fall any faster"];
