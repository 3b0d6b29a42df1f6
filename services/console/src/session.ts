import { childOf, type Context, followPulse, type HubView, untilAborted } from "@skerry/runtime";
import { EventLog } from "./events/log.ts";
import { Catalog } from "./fleet/catalog.ts";
import { unavailable } from "./refusal.ts";

/** What the routes read during one session with the bus. Nothing is gathered until somebody asks for it. */
export class Session {
  readonly context: Context;
  readonly signal: AbortSignal;
  readonly #end: AbortController;
  #catalog: Catalog | undefined;
  #events: EventLog | undefined;
  #isWatched = true;

  constructor(context: Context, signal: AbortSignal) {
    this.context = context;
    this.#end = childOf(signal);
    this.signal = this.#end.signal;
  }

  /** Throws while it is incomplete. */
  get view(): HubView {
    if (!this.context.view.snapshot) throw unavailable("the watcher has not listed the hub yet");
    return this.context.view;
  }

  /** For what is shown as the present. Throws also while nobody keeps it current. */
  get liveView(): HubView {
    if (!this.#isWatched)
      throw unavailable("the watcher is not running, so the console's view is out of date");
    return this.view;
  }

  /** Runs until the session ends. */
  async heedWatcher(): Promise<void> {
    await followPulse(
      this.context.bus,
      "watcher",
      (isAlive) => (this.#isWatched = isAlive),
      this.signal,
    ).catch((error: unknown) => this.#end.abort(error));
  }

  get catalog(): Catalog {
    const view = this.liveView;
    return (this.#catalog ??= new Catalog(view, this.signal));
  }

  get events(): EventLog {
    return (this.#events ??= new EventLog(this.context, (error) => this.#end.abort(error), this.signal));
  }
}

export class Sessions {
  #current: Session | undefined;

  /** Throws while there is none. */
  get current(): Session {
    if (!this.#current) throw unavailable("the console has no connection to NATS");
    return this.#current;
  }

  async run(context: Context, signal: AbortSignal): Promise<void> {
    const session = (this.#current = new Session(context, signal));
    await Promise.race([session.heedWatcher(), untilAborted(session.signal)]);
    this.#current = undefined;
    if (!signal.aborted) session.signal.throwIfAborted();
  }
}
