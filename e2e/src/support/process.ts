import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { ENTRY } from "./entry.ts";

/** Starts `skerry run`, which ends with the test at the latest. */
export async function runServices(...args: string[]) {
  const child = spawn(process.execPath, [ENTRY, "run", ...args]);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  const closed = once(child, "close");
  const stop = async () => {
    child.kill();
    await closed;
    return child.exitCode;
  };
  onTestFinished(async () => {
    await stop();
  });

  await expect.poll(() => log).toContain('"probes"');
  const probes = /"probes":"([^"]+)"/.exec(log)?.[1];
  return { stop, log: () => log, get: async (path: string) => (await fetch(`${probes}${path}`)).text() };
}
