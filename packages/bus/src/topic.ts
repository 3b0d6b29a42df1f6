import { ClusterName } from "@skerry/api";
import type * as z from "zod";

export interface Stream {
  readonly name: string;
  readonly subjects: string;
  /** Where its consumers deliver. */
  readonly inbox: string;
  /** Absent: messages stay until they are replaced. */
  readonly maxAgeMs?: number;
}

/** State on the bus: the last value for each key, with one schema and one writer. */
export interface Topic<Value> {
  readonly stream: Stream;
  readonly prefix: string;
  readonly schema: z.ZodType<Value>;
}

export type MemberTopic<Value> = (member: string) => Topic<Value>;

export function hubTopic<Value>(name: string, schema: z.ZodType<Value>): Topic<Value> {
  const stream = { name: "SKERRY_HUB", subjects: "skerry.hub.>", inbox: "skerry.inbox.hub" };
  return { stream, prefix: `skerry.hub.${name}`, schema };
}

/**
 * Each member has a stream for what it reads and one for what it writes, and its name is one token
 * of every subject, so that the broker's permissions can confine it.
 */
export function memberTopic<Value>(
  direction: "to" | "from",
  name: string,
  schema: z.ZodType<Value>,
): MemberTopic<Value> {
  return (member) => {
    const stream = memberStream(direction, member);
    return { stream, prefix: stream.subjects.replace(/>$/, name), schema };
  };
}

export const memberStream = (direction: "to" | "from", member: string): Stream => ({
  name: `SKERRY_${direction.toUpperCase()}_${member}`,
  subjects: `skerry.member.${ClusterName.parse(member)}.${direction}.>`,
  inbox: `skerry.inbox.member.${member}`,
});

/** The member that a stream belongs to, if it belongs to one. */
export const memberOfStream = (name: string): string | undefined =>
  /^SKERRY_(?:TO|FROM)_(.+)$/.exec(name)?.[1];
