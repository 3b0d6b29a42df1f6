import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { enterLab, forwardNodePort, loadImages, serveGateway, serveRelay, serveVolumes } from "@skerry/lab";
import { thisCommand } from "./lab.ts";

interface InLab {
  readonly dir: string;
}

export async function load(archives: string[], options: InLab & { into?: string }, signal: AbortSignal) {
  const nodes = await loadImages(archives, options, signal);
  console.log(`Loaded ${archives.join(", ")} into ${nodes.join(", ")}.`);
}

export async function exec(command: string[], { dir, node }: InLab & { node?: string }, signal: AbortSignal) {
  const [program = "", ...args] = [...enterLab(dir, node), "--", ...command];
  const child = spawn(program, args, { stdio: "inherit" });
  signal.addEventListener("abort", () => child.kill());
  await once(child, "exit");
  process.exitCode = child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1);
}

/** Prints the address alone, once it is served, so that a script can wait for that. */
export async function forward(
  name: string,
  nodePort: number,
  options: InLab & { port?: number },
  signal: AbortSignal,
) {
  const { address, ended } = await forwardNodePort(
    name,
    nodePort,
    { ...options, skerry: thisCommand() },
    signal,
  );
  console.log(address);
  await ended;
}

export const gateway = ({ dir }: InLab, signal: AbortSignal) => serveGateway(dir, thisCommand(), signal);

export const relay = serveRelay;

export const provision = (member: string, { dir }: InLab, signal: AbortSignal) =>
  serveVolumes(dir, member, signal);
