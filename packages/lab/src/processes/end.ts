import { existsSync } from "node:fs";
import { poll, UserError } from "@skerry/kube";
import { isAlive, type ProcessIdentity } from "./identity.ts";

const PATIENCE_MS = 10_000;
const COLLECTION_MS = 3000;

/** Returns when the process is gone. A stranger that has its pid by now is left alone. */
export async function end(target: ProcessIdentity, { kill } = { kill: false }): Promise<void> {
  // A frozen process acts on SIGTERM only after SIGCONT.
  if (!kill && (await endsAfter(target, ["SIGTERM", "SIGCONT"]))) return;
  if (await endsAfter(target, ["SIGKILL"])) return;
  throw new UserError(`process ${target.pid} survived SIGKILL`, "Check whether the lab's disk has hung.");
}

async function endsAfter(target: ProcessIdentity, signals: readonly NodeJS.Signals[]): Promise<boolean> {
  for (const name of signals) if (isAlive(target)) signalGroup(target.pid, name);
  return comesTrue(() => !isAlive(target), PATIENCE_MS);
}

/**
 * An ended process stays in `ps` until init collects it. A container's init may do that late or never,
 * so the wait is short and running out of it is no failure.
 */
export async function untilCollected(ended: readonly ProcessIdentity[]): Promise<void> {
  await comesTrue(() => !ended.some(({ pid }) => existsSync(`/proc/${pid}`)), COLLECTION_MS);
}

const comesTrue = async (holds: () => boolean, limitMs: number) =>
  (await poll(() => holds() || undefined, limitMs)) ?? false;

/** Signals the group that the process leads, or the process alone if it leads none. */
export function signalGroup(pid: number, name: NodeJS.Signals): void {
  for (const target of [-pid, pid]) {
    try {
      process.kill(target, name);
      return;
    } catch (error) {
      if (!(error instanceof Error && "code" in error && error.code === "ESRCH")) throw error;
    }
  }
}
