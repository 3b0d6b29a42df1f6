import type { Cluster } from "@skerry/api";
import { FLEET, partitionOfKey } from "@skerry/bus";
import {
  Fleet,
  followSources,
  forEachMember,
  type NamedTask,
  type Service,
  together,
  Waiters,
} from "@skerry/runtime";
import { dispatch } from "./dispatch.ts";
import { keepInterests } from "./interests.ts";
import { Outbox } from "./outbox.ts";

export const dispatcher: Service = {
  name: "dispatcher",
  run(context, signal) {
    const { view, shares } = context;
    const queue = context.queue("objects", 64, partitionOfKey);
    const waiters = new Waiters((key) => queue.add(key));
    const outboxes = new Fleet((member, scope) =>
      Outbox.open(context, member, (key) => waiters.moved(key), scope),
    );

    const replaySources = followSources(context, queue, signal);
    // A member may also have been told of objects that the hub no longer knows.
    const replaySent = () => {
      for (const outbox of outboxes.all()) queue.replay(outbox.keys());
    };
    view.fleetChanges.listen(replaySent, signal);
    shares.changes.listen(replaySent, signal);
    const opened = () => {
      replaySources();
      replaySent();
    };
    const interestsOf = ({ metadata }: Cluster): NamedTask => ({
      version: metadata.uid,
      run: (scope) => keepInterests(context, metadata.name, scope),
    });

    return together(
      signal,
      (scope) => outboxes.run(view, opened, scope),
      (scope) => queue.run((key) => dispatch({ context, outboxes, waiters }, key, scope), scope),
      (scope) => shares.whileOwning(FLEET, (turn) => forEachMember(view, interestsOf, turn), scope),
    );
  },
};
