/**
 * A lock between processes that a SIGKILL cannot leave held.
 *
 * Each contender writes a claim that names its process, then reads the others' claims, and withdraws if any
 * is alive. Of two contenders at least one sees the other, so both may withdraw but both cannot win. A dead
 * holder's claim is simply ignored, which avoids the race in taking over a single stale lock file.
 */
import { randomInt, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pause } from "@skerry/kube";
import { writeJson } from "../private-file.ts";
import { identify, isAlive, readIdentity } from "./identity.ts";

export async function withLock<T>(folder: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const claim = join(folder, `${randomUUID()}.json`);
  try {
    for (;;) {
      signal.throwIfAborted();
      writeJson(claim, identify(process.pid));
      if (!hasLiveRival(folder, claim)) return await work();
      rmSync(claim);
      await pause(randomInt(20, 120), signal);
    }
  } finally {
    rmSync(claim, { force: true });
  }
}

function hasLiveRival(folder: string, own: string): boolean {
  const rivals = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((claim) => claim !== own && claim.endsWith(".json"));

  for (const claim of rivals) {
    const holder = readIdentity(claim);
    if (holder && isAlive(holder)) return true;
    if (holder) rmSync(claim, { force: true });
  }
  return false;
}
