/** Where in the stream a user asked to begin. */
import { Duration, millisecondsOf } from "@skerry/api";
import type { Replay } from "@skerry/bus";
import { UserError } from "@skerry/kube";
import * as z from "zod";

export interface ReplayOptions {
  readonly since?: string;
  readonly fromSequence?: string;
  readonly follow: boolean;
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
export function timeOf(since: string, now: Date): Date {
  if (Duration.safeParse(since).success) return new Date(Math.max(0, now.getTime() - millisecondsOf(since)));
  if (z.iso.datetime({ offset: true }).safeParse(since).success)
    return new Date(Math.max(0, Date.parse(since)));
  throw new UserError(
    `--since ${since} is neither a duration nor a time`,
    "Write one such as 90s, 48h or 2030-01-01T12:00:00Z.",
  );
}
