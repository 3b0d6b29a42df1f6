/** Which events a user asked for. */
import { clusters, Duration, millisecondsOf } from "@skerry/api";
import { type CloudEvent, EVENT_TYPE_PREFIX, eventSchemas, type Replay } from "@skerry/bus";
import { groupKindOf, listAt, Ref, UserError, valueAt } from "@skerry/kube";
import * as z from "zod";

export interface ReplayOptions {
  readonly since?: string;
  readonly fromSequence?: string;
  readonly follow: boolean;
}

export interface FilterOptions {
  readonly type?: string;
  readonly namespace?: string;
  readonly member?: string;
}

export function replayOf({ since, fromSequence, follow }: ReplayOptions, now: Date): Replay {
  if (since !== undefined) return { from: { time: timeOf(since, now) }, follow };
  if (fromSequence === undefined) return { from: follow ? undefined : { sequence: 1 }, follow };
  if (/^[1-9]\d{0,14}$/.test(fromSequence)) return { from: { sequence: Number(fromSequence) }, follow };
  throw new UserError(
    `--from-sequence ${fromSequence} is not a whole number from 1`,
    "`-o json` shows each event's as natssequence.",
  );
}

/** A time with no zone is refused, rather than guessed at. */
function timeOf(since: string, now: Date): Date {
  if (Duration.safeParse(since).success) return new Date(Math.max(0, now.getTime() - millisecondsOf(since)));
  if (z.iso.datetime({ offset: true }).safeParse(since).success)
    return new Date(Math.max(0, Date.parse(since)));
  throw new UserError(
    `--since ${since} is neither a duration nor a time`,
    "Write one such as 90s, 48h or 2030-01-01T12:00:00Z.",
  );
}

/** `object.kind` is in any case, with or without its group. */
export function filterOf(
  { type, namespace, member }: FilterOptions,
  object: { kind: string; name: string } | undefined,
): (event: CloudEvent) => boolean {
  const types = type?.split(",").map(typeNamed);
  const isKind = (groupKind: string) =>
    [groupKind, groupKind.split(".")[0]].some((name) => name?.toLowerCase() === object?.kind.toLowerCase());
  const members = [member, isKind(groupKindOf(clusters)) ? object?.name : undefined].filter(
    (name) => name !== undefined,
  );

  return (event) => {
    const resource = Ref.safeParse(event.data["resource"]).data;
    const isNamed =
      !object ||
      isKind(groupKindOf(clusters)) ||
      (resource?.name === object.name && isKind(groupKindOf(resource)));
    return (
      isNamed &&
      (types?.some((wanted) => covers(wanted, event.type)) ?? true) &&
      (namespace === undefined || resource?.namespace === namespace) &&
      members.every((name) => membersOf(event).includes(name))
    );
  };
}

const covers = (wanted: string, type: string) => `${type}.`.startsWith(`${EVENT_TYPE_PREFIX}${wanted}.`);

function typeNamed(text: string): string {
  const wanted = text.trim().replace(EVENT_TYPE_PREFIX, "").replace(/\.\*$/, "");
  const known = Object.keys(eventSchemas);
  if (known.some((name) => covers(wanted, EVENT_TYPE_PREFIX + name))) return wanted;
  throw new UserError(`there is no event or area ${JSON.stringify(text)}`, `There are: ${known.join(", ")}.`);
}

const membersOf = ({ data }: CloudEvent): unknown[] => [
  data["cluster"],
  ...["clusters", "previous", "away", "owed"]
    .flatMap((field) => listAt(data, field))
    .map((entry) => valueAt(entry, "name") ?? entry),
];
