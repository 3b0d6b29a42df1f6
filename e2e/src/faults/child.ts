import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";

/** A program that can be killed, frozen and started again, with one log throughout. */
export class Child {
  readonly #argv: () => readonly [program: string, ...args: string[]];
  readonly #log: string;
  #running: ChildProcess | undefined;

  constructor(argv: () => readonly [program: string, ...args: string[]], log: string) {
    this.#argv = argv;
    this.#log = log;
  }

  /** It ended, and nobody killed it. */
  get hasCrashed(): boolean {
    return this.#running !== undefined && (this.#running.exitCode ?? this.#running.signalCode) !== null;
  }

  start(): void {
    const [program, ...args] = this.#argv();
    const log = openSync(this.#log, "a");
    // Linux shares the cores among sessions first. In one, they would all starve beside the lab's servers.
    this.#running = spawn(program, args, { stdio: ["ignore", log, log], detached: true });
    closeSync(log);
  }

  signal(name: "SIGSTOP" | "SIGCONT"): void {
    this.#running?.kill(name);
  }

  async kill(): Promise<void> {
    if (this.hasCrashed) return;
    const running = this.#running;
    this.#running = undefined;
    if (running?.kill("SIGKILL")) await once(running, "exit");
  }
}
