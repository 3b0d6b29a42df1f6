import type { Bus, Emit } from "@skerry/bus";
import type { Kube } from "@skerry/kube";
import type { Logger } from "pino";
import type { HubView } from "./hub-view.ts";
import type { Metrics } from "./metrics.ts";
import type { Settings } from "./settings.ts";
import type { WorkQueue } from "./work-queue.ts";

/** What any code of a service gets, on the hub's side or a member's. */
export interface Facilities {
  readonly log: Logger;
  readonly emit: Emit;
  readonly queue: (name: string, concurrency: number) => WorkQueue;
}

export interface Context extends Facilities {
  /** For writes, and for the few reads that must be fresh. All else is read from `view`. */
  readonly hub: Kube;
  readonly view: HubView;
  readonly bus: Bus;
  readonly settings: Settings;
  readonly metrics: Metrics;
}

export interface Service {
  readonly name: string;
  /** Runs until the signal aborts. After a failure of the bus it is called again, with a new context. */
  run(context: Context, signal: AbortSignal): Promise<void>;
}
