import { childOf } from "@skerry/kube";
import { untilAborted } from "./tasks.ts";

export interface NamedTask {
  /** The task is restarted when this changes. */
  readonly version: string;
  /** Runs until its signal aborts. */
  run(signal: AbortSignal): Promise<void>;
}

/** One task for each name in a changing set. A task ends before its successor of that name begins. */
export class TaskSet {
  readonly #running = new Map<string, { version: string; stop: AbortController }>();
  readonly #ends = new Map<string, Promise<void>>();
  #wanted: ReadonlyMap<string, NamedTask> = new Map();
  #scope: AbortController | undefined;

  set(wanted: ReadonlyMap<string, NamedTask>): void {
    this.#wanted = wanted;
    const scope = this.#scope;
    if (!scope || scope.signal.aborted) return;

    for (const [name, { version, stop }] of this.#running) {
      if (wanted.get(name)?.version === version) continue;
      stop.abort();
      this.#running.delete(name);
    }
    for (const [name, task] of wanted) {
      if (!this.#running.has(name)) this.#start(name, task, scope);
    }
  }

  /** Runs the tasks until the signal aborts or one of them fails, and waits for them all to end. */
  async run(signal: AbortSignal): Promise<void> {
    const scope = (this.#scope = childOf(signal));
    this.set(this.#wanted);
    await untilAborted(scope.signal);
    await Promise.all(this.#ends.values());
    if (!signal.aborted) throw scope.signal.reason;
  }

  #start(name: string, task: NamedTask, scope: AbortController): void {
    const stop = childOf(scope.signal);
    const end = Promise.resolve(this.#ends.get(name))
      .then(() => (stop.signal.aborted ? undefined : task.run(stop.signal)))
      .catch((error: unknown) => {
        if (!stop.signal.aborted) scope.abort(error);
      })
      .finally(() => {
        if (this.#ends.get(name) === end) this.#ends.delete(name);
      });
    this.#running.set(name, { version: task.version, stop });
    this.#ends.set(name, end);
  }
}
