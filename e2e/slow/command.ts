import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { ENTRY } from "../src/support/entry.ts";

export const CHECKOUT = join(import.meta.dirname, "../..");
export const SKERRY = [process.execPath, ENTRY];

export interface Surroundings {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** Starts a command as a user's shell would: without what npm tells the scripts that it runs. */
export function launch([program = "", ...args]: readonly string[], { cwd, env }: Surroundings = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$)/.test(name));
  const child = spawn(program, args, { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));

  const ended = once(child, "close").then(() => ({ status: child.exitCode, output }));
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  return { child, ended, prints: (text: string) => expect.poll(() => output).toContain(text) };
}

/** Runs a command that must succeed, and returns its output. */
export async function run(argv: readonly string[], surroundings?: Surroundings): Promise<string> {
  const { status, output } = await launch(argv, surroundings).ended;
  expect(status, `${argv.join(" ")}\n${output}`).toBe(0);
  return output;
}

/** A folder that goes when the test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "skerry-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A folder for a lab, which is taken down when the test ends. */
export function labFolder(): string {
  const dir = mkdtempSync(join(inject("scratch"), "lab-"));
  onTestFinished(() => void execFileSync(process.execPath, [...SKERRY.slice(1), "down", "--dir", dir]));
  return dir;
}

/** Asks the system and not the lab's own records, which could be the very thing that is wrong. */
export function processesNaming(text: string): string[] {
  const lines = execFileSync("ps", ["-e", "-ww", "-o", "args="], { encoding: "utf8" }).split("\n");
  return lines.filter((line) => line.includes(text));
}
