import { execFile } from "node:child_process";
import { expect } from "vitest";
import { ENTRY } from "./entry.ts";

export interface Ran {
  readonly status: unknown;
  readonly stdout: string;
  /** Standard output, then standard error. */
  readonly output: string;
}

export function run(program: string, args: readonly string[], input = ""): Promise<Ran> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, output: stdout + stderr }),
    );
    // A program may end without reading.
    child.stdin?.on("error", () => undefined).end(input);
  });
}

export const skerry = (...args: string[]) => run(process.execPath, [ENTRY, ...args]);

/** The output of a command that must succeed. */
export async function ok(command: Promise<Ran>): Promise<string> {
  const { status, stdout, output } = await command;
  expect(status, output).toBe(0);
  return stdout;
}

/** The output of a command that must fail. */
export async function refused(command: Promise<Ran>): Promise<string> {
  const { status, output } = await command;
  expect(status, output).toBe(1);
  return output;
}
