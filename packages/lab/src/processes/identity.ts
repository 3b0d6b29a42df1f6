import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { UserError } from "@skerry/kube";
import * as z from "zod";
import { readJson } from "../private-file.ts";

/** A pid alone is reused, soon in a container and always after a reboot. With its birth it names one process. */
export const ProcessIdentity = z.object({ pid: z.int().min(1), birth: z.string() });
export type ProcessIdentity = z.infer<typeof ProcessIdentity>;

/** Undefined once the process has ended, even if nobody has collected its exit status yet. */
export function identify(pid: number): ProcessIdentity | undefined {
  const birth = existsSync("/proc/self/stat") ? birthFromProc(pid) : birthFromPs(pid);
  return birth === undefined ? undefined : { pid, birth };
}

export function isAlive({ pid, birth }: ProcessIdentity): boolean {
  return identify(pid)?.birth === birth;
}

/** Reads the start time from `/proc/<pid>/stat`, whose fields proc(5) numbers from 1. */
export function startTimeOf(stat: string): string | undefined {
  // Field 2 is the program's name in brackets, and may itself hold spaces and brackets.
  const fromThird = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, threads, startTime] = [3, 20, 22].map((field) => fromThird[field - 3]);
  // The main thread can turn zombie while others still hold the process's ports and file locks.
  const ended = (state === "Z" || state === "X") && Number(threads) <= 1;
  return ended ? undefined : startTime;
}

function birthFromProc(pid: number): string | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch {
    return undefined;
  }
  const startTime = startTimeOf(stat);
  return startTime && `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}/${startTime}`;
}

function birthFromPs(pid: number): string | undefined {
  const { stdout } = spawnSync("/bin/ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], {
    encoding: "utf8",
    env: { LC_ALL: "C", TZ: "UTC" },
  });
  return /^[^Z\s]\S*\s+(.+)$/.exec(stdout.trim())?.[1];
}

/** A record that a power cut has left empty names no process, and must not block the others' end. */
export function readIdentity(path: string): ProcessIdentity | undefined {
  try {
    return readJson(path, ProcessIdentity);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
