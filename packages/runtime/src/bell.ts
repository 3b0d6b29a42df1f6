import { pause } from "@skerry/kube";
import { together } from "./tasks.ts";

/** Cuts a periodic task's wait short. A ring that nobody waits for counts for the next wait. */
export class Bell {
  #rung = false;
  #wake: (() => void) | undefined;

  ring(): void {
    this.#rung = true;
    this.#wake?.();
  }

  /** Whether it rang. */
  async wait(ms: number, signal: AbortSignal): Promise<boolean> {
    const ringing = (scope: AbortSignal) =>
      new Promise<void>((resolve) => {
        this.#wake = resolve;
        scope.addEventListener("abort", () => resolve());
      });
    signal.throwIfAborted();
    if (!this.#rung) await together(signal, (scope) => pause(ms, scope), ringing);
    signal.throwIfAborted();

    const rung = this.#rung;
    this.#rung = false;
    return rung;
  }
}
