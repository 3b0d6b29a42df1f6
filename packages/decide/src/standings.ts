import { type PlacementSpec, targetOf } from "@skerry/api";
import type { Decided } from "./situation.ts";
import { Appraisal } from "./place/appraise.ts";
import { immobilityOf } from "./place/mobility.ts";
import { isWeighted, partOf } from "./place/rules.ts";
import { type Member, reasonToStay, type Request } from "./plugins/plugin.ts";
import { indexByName } from "./shares.ts";

export interface Standing {
  readonly name: string;
  readonly chosen: boolean;
  readonly replicas: number | undefined;
  /** The most replicas that it has room for, those that it has included. Undefined if nothing limits them. */
  readonly room: number | undefined;
  /** Only where scores choose between members. */
  readonly score: number | undefined;
  readonly why: string;
}

/** Why each member has what the Placement gives it, by the filters and scores of a decision made now. */
export function standingsOf({ trace }: Decided, spec: PlacementSpec | undefined): Standing[] {
  if (!trace) return [];
  const { request, members } = trace;
  const { rules } = request;
  const appraisal = new Appraisal(request);
  const shares = indexByName(spec && targetOf(spec));
  const part = partOf(request);

  return members.map((member) => {
    const share = shares.get(member.name);
    const room = appraisal.capacityOf(member);
    const why = share ? whyChosen(member, request) : whyNot(member, request, spec, room);
    return {
      name: member.name,
      chosen: share !== undefined,
      replicas: share?.replicas,
      room: room === Infinity ? undefined : room,
      score: rules.maxClusters && member.allowed ? appraisal.scoreOf(member, part) : undefined,
      why,
    };
  });
}

/** Why `skerry rebalance` would leave the object as it is, if it would. */
export function reasonNotToRebalance({ trace }: Decided): string | undefined {
  return trace && immobilityOf(trace.request.workload, trace.request.rules);
}

function whyChosen(member: Member, { rules, workload }: Request): string {
  const { verdict, entry } = member;
  const kept = reasonToStay(member);
  if (verdict) return `${verdict.message}${kept ? `, but the object stays: ${kept}` : ""}`;
  if (workload.runsPods && workload.mobility === "plain")
    return "gets a whole copy, which stays through a drain";
  const limited = rules.maxClusters ? `one of at most ${rules.maxClusters}, ` : "";
  if (rules.mode === "Duplicate" || !workload.divisible) return `${limited}gets a whole copy`;

  const how = {
    Spread: isWeighted(rules) ? `shares by weight ${entry?.weight ?? 1}` : "shares by free room",
    Binpack: entry ? `is filled in place ${entry.place + 1}` : "is filled in the order of names",
    Compact: "is among the fewest that fit",
  }[rules.strategy];
  const bounds = (["minReplicas", "maxReplicas"] as const).flatMap((field) =>
    entry?.[field] === undefined ? [] : [`${field} ${entry[field]}`],
  );
  return limited + [how, ...bounds].join(", ");
}

function whyNot(
  member: Member,
  { rules, workload }: Request,
  spec: PlacementSpec | undefined,
  room: number,
): string {
  const { name, verdict, entry } = member;
  if (verdict) return verdict.message;
  const refusal = spec?.refused?.find((refused) => refused.name === name);
  if (refusal) return `the plug-in ${refusal.plugin} turned it down`;
  if (spec?.frozen) return "the filters pass it";
  if (spec?.limits?.some((limit) => limit.name === name)) return "replicas were stuck there";

  const divides = rules.mode === "Divide" && workload.divisible;
  if (divides && (entry?.maxReplicas === 0 || entry?.weight === 0)) return "its weight or maxReplicas is 0";
  if (room === 0) return "no node or quota has room for a replica";
  if (rules.maxClusters && (spec?.clusters.length ?? 0) >= rules.maxClusters) {
    return `spec.maxClusters is ${rules.maxClusters}, and others were in use or ranked higher`;
  }
  return divides
    ? "the replicas went to others; growth or `skerry rebalance` may bring it some"
    : "the object is placed once";
}
