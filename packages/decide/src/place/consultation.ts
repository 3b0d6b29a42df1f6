/**
 * The HTTP plug-ins' part in a decision, which stays pure: when it lacks a reply it returns the
 * question, and is made again from the start with the reply in hand.
 */
import type { Cluster, Webhook } from "@skerry/api";
import type { Member, Request } from "../plugins/plugin.ts";
import { restrain } from "./judge.ts";

export interface Question {
  readonly hook: Webhook;
  readonly stage: "filter" | "score" | "select";
  readonly scored: readonly { readonly cluster: Cluster; readonly score: number }[];
}

/** By `topicOf`, then by member: a score, or 1 for yes and 0 for no. */
export type Replies = ReadonlyMap<string, ReadonlyMap<string, number>>;

export const topicOf = ({ hook, stage }: Pick<Question, "hook" | "stage">): string => `${stage} ${hook.name}`;

export type Consultation =
  | { readonly kind: "ask"; readonly question: Question }
  | {
      readonly kind: "answered";
      readonly members: readonly Member[];
      readonly scores: ReadonlyMap<string, number>;
      readonly refused: { name: string; plugin: string }[];
    };

export function consult(
  all: readonly Member[],
  request: Request,
  replies: Replies,
  builtInScoreOf: (member: Member) => number,
): Consultation {
  let members = all;
  const scores = new Map<string, number>();
  const refused: { name: string; plugin: string }[] = [];

  for (const stage of ["filter", "score", "select"] as const) {
    for (const hook of request.profile.webhooks.filter((candidate) => candidate[`${stage}Path`])) {
      const offered = members.filter(({ verdict }) => !verdict || verdict.effect === "Away");
      const reply = replies.get(topicOf({ hook, stage }));
      if (offered.some(({ name }) => !reply?.has(name))) {
        const scoreOf = (member: Member) =>
          stage === "select" ? builtInScoreOf(member) + (scores.get(member.name) ?? 0) : 0;
        const scored = offered.map((member) => ({ cluster: member.cluster, score: scoreOf(member) }));
        return { kind: "ask", question: { hook, stage, scored } };
      }
      if (stage === "score") {
        for (const { name } of offered)
          scores.set(name, (scores.get(name) ?? 0) + hook.weight * (reply?.get(name) ?? 0));
        continue;
      }
      const declined = new Set(offered.filter(({ name }) => reply?.get(name) === 0));
      members = members.map((member) => (declined.has(member) ? turnDown(member, hook, request) : member));
      // A pinned copy stays on offer, and may be turned down again.
      for (const { name } of declined)
        if (!refused.some((one) => one.name === name)) refused.push({ name, plugin: hook.name });
    }
  }
  return { kind: "answered", members, scores, refused };
}

/** A plug-in takes a copy away only when a user has asked for a move. */
function turnDown(member: Member, hook: Webhook, request: Request): Member {
  const effect = request.motive && request.workload.mobility !== "plain" ? "Exclude" : "Close";
  const verdict = { filter: hook.name, effect, message: `the plug-in ${hook.name} turned it down` } as const;
  return { ...member, verdict: restrain(verdict, member, request) };
}
