/**
 * The processes that a lab has started, each recorded in a file of its own.
 *
 * There is no supervisor to ask or to lose: any later command can read the table and end what it finds,
 * whatever became of the command that started it. Nothing is restarted, so a stopped process stays stopped.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { messageOf, UserError } from "@skerry/kube";
import type { Layout } from "../layout.ts";
import { writeJson } from "../private-file.ts";
import { untilReady } from "../until-ready.ts";
import { end } from "./end.ts";
import { identify, isAlive, type ProcessIdentity, readIdentity } from "./identity.ts";
import { lastLines } from "./run.ts";

export interface Daemon {
  /** The part's name for its main process, and `<part>.<role>` for the others. */
  readonly name: string;
  readonly argv: readonly string[];
  /** The whole environment: a stray `ETCD_*` or `HTTPS_PROXY` must not reconfigure a server. */
  readonly env?: NodeJS.ProcessEnv;
  /** Throws, with the reason, while the daemon is not ready. */
  readonly probe?: (signal: AbortSignal) => Promise<unknown>;
}

export interface Running extends ProcessIdentity {
  readonly name: string;
  readonly part: string;
}

export interface TableOptions {
  /** Detached processes outlive this one, and do not hear its terminal's Ctrl-C. */
  readonly detached?: boolean;
  /** Words to put before each command. The program that they name must become the command, and not fork. */
  readonly prefix?: () => readonly string[];
}

export class ProcessTable {
  readonly #layout: Layout;
  readonly #detached: boolean;
  readonly #prefix: () => readonly string[];

  constructor(layout: Layout, { detached = true, prefix = () => [] }: TableOptions = {}) {
    this.#prefix = prefix;
    this.#layout = layout;
    this.#detached = detached;
  }

  running(part?: string): Running[] {
    const files = existsSync(this.#layout.records) ? readdirSync(this.#layout.records) : [];
    return files
      .filter((file) => file.endsWith(".json"))
      .flatMap((file) => this.#find(basename(file, ".json")) ?? [])
      .filter((found) => part === undefined || found.part === part);
  }

  /** Starts the daemon unless it runs already, and waits until it is ready. The caller stops it on failure. */
  async start(daemon: Daemon, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const log = this.#layout.log(daemon.name);
    const logOffset = this.#find(daemon.name) ? 0 : await this.#spawn(daemon, log);

    const assertAlive = () => {
      if (this.#find(daemon.name)) return;
      const lastWords = lastLines(readFileSync(log).subarray(logOffset).toString()) || "no output";
      throw new UserError(`${daemon.name} ended while starting: ${lastWords}`, `See ${log}.`);
    };
    const probe = async () => {
      try {
        await daemon.probe?.(signal);
      } finally {
        assertAlive();
      }
    };
    await untilReady(daemon.name, `See ${log}.`, probe, signal);
  }

  /** Takes no signal, since it is what runs after an abort; SIGKILL bounds it instead. */
  async stop(part: string, { kill } = { kill: false }): Promise<void> {
    const all = this.running(part);
    // An API server whose etcd has gone takes half a minute to give up.
    const storage = all.filter(({ name }) => name.endsWith(".etcd"));
    const waves = kill ? [all] : [all.filter((found) => !storage.includes(found)), storage];

    for (const wave of waves) {
      await Promise.all(wave.map((found) => end(found, { kill })));
      for (const { name } of wave) rmSync(this.#layout.record(name), { force: true });
    }
  }

  #find(name: string): Running | undefined {
    const identity = readIdentity(this.#layout.record(name));
    return identity && isAlive(identity) ? { ...identity, name, part: name.replace(/\..*/, "") } : undefined;
  }

  /** Returns where this run's output begins in the log. */
  async #spawn({ name, argv, env = {} }: Daemon, log: string): Promise<number> {
    const [program = "", ...args] = [...this.#prefix(), ...argv];
    mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
    const output = openSync(log, "a", 0o600);
    try {
      const offset = fstatSync(output).size;
      const child = spawn(program, args, {
        env,
        detached: this.#detached,
        stdio: ["ignore", output, output],
      });
      child.unref();
      // Recorded before the first await, so that no abort can come between the process and its record.
      const identity = child.pid === undefined ? undefined : identify(child.pid);
      try {
        if (identity) writeJson(this.#layout.record(name), identity);
        await once(child, "spawn");
      } catch (error) {
        child.kill("SIGKILL");
        throw new UserError(`cannot start ${name}: ${messageOf(error)}`, "Put that right, then try again.");
      }
      return offset;
    } finally {
      closeSync(output);
    }
  }
}
