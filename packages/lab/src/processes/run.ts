import { spawn } from "node:child_process";
import { signalGroup } from "./end.ts";

export interface RunOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
}

const QUOTED_LINES = 4;

/**
 * Runs a program to its end and returns what it printed. A failure quotes its last lines. An abort kills
 * the program and whatever it started, and rejects only when they are gone.
 */
export function run(argv: readonly string[], options: RunOptions, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  const [program = "", ...args] = argv;
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"], detached: true });
  const kill = () => child.pid !== undefined && signalGroup(child.pid, "SIGKILL");
  signal.addEventListener("abort", kill);

  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => (output += text));
  }
  return new Promise<string>((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, killer) => {
      if (signal.aborted) reject(signal.reason);
      else if (code === 0) resolve(output);
      else reject(new Error(lastLines(output) || `${program} ended with ${killer ?? `status ${code}`}`));
    });
  }).finally(() => signal.removeEventListener("abort", kill));
}

export function lastLines(output: string): string {
  const lines = output.split("\n").map((line) => line.trim().slice(0, 300));
  return lines.filter(Boolean).slice(-QUOTED_LINES).join(" ");
}
