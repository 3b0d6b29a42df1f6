import { pause } from "@skerry/kube";
import { Fleet, followSources, type HubView, type Service, together, Waiters } from "@skerry/runtime";
import { dispatch } from "./dispatch.ts";
import { Outbox } from "./outbox.ts";

const INTEREST_SWEEP_MS = 60_000;

export const dispatcher: Service = {
  name: "dispatcher",
  run(context, signal) {
    const { view, bus } = context;
    const queue = context.queue("objects", 64);
    const outboxes = new Fleet((member, scope) => Outbox.open(bus, member, scope));
    const waiters = new Waiters((key) => queue.add(key));

    const replaySources = followSources(view, queue, signal);
    // A member may also have been told of objects that the hub no longer knows.
    const replaySent = () => {
      for (const outbox of outboxes.all()) queue.replay(outbox.keys());
    };
    view.fleetChanges.listen(replaySent, signal);
    const opened = () => {
      replaySources();
      replaySent();
    };

    return together(
      signal,
      (scope) => outboxes.run(view, opened, scope),
      (scope) => queue.run((key) => dispatch({ context, outboxes, waiters }, key, scope), scope),
      (scope) => sweepInterests(view, outboxes, scope),
    );
  },
};

async function sweepInterests(view: HubView, outboxes: Fleet<Outbox>, signal: AbortSignal): Promise<never> {
  for (;;) {
    await pause(INTEREST_SWEEP_MS, signal);
    const sources = view.sourceKeys();
    if (view.trusted) await Promise.all([...outboxes.all()].map((outbox) => outbox.dropInterests(sources)));
  }
}
