import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { ENTRY } from "./entry.ts";

/** Starts a Node program, which ends with the test at the latest. */
export function startNode(...args: string[]) {
  const child = spawn(process.execPath, args);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  const closed = once(child, "close");
  const stop = async (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    await closed;
    return child.exitCode;
  };
  onTestFinished(async () => {
    await stop();
  });
  return { stop, log: () => log };
}

/** Starts `skerry run`. */
export async function runServices(...args: string[]) {
  const { stop, log } = startNode(ENTRY, "run", ...args);
  await expect.poll(log).toContain('"probes"');
  const url = /"probes":"([^"]+)"/.exec(log())?.[1] ?? "";
  return { stop, log, url, get: async (path: string) => (await fetch(`${url}${path}`)).text() };
}
