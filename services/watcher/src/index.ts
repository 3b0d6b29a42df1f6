import { FLEET } from "@skerry/bus";
import { forEachOwnMember, memberUnits, pushTask, type Service, together } from "@skerry/runtime";
import { watchHub } from "./hub/watch-hub.ts";
import { watchMember } from "./member/watch-member.ts";
import { sweepStreams } from "./sweep-streams.ts";

export const watcher: Service = {
  name: "watcher",
  units: (view) => [FLEET, ...memberUnits(view)],
  run: (context, signal) =>
    together(
      signal,
      (scope) => context.shares.whileOwning(FLEET, (turn) => watchHub(context, turn), scope),
      (scope) => forEachOwnMember(context, (cluster) => pushTask(context, cluster, watchMember), scope),
      (scope) => context.shares.whileOwning(FLEET, (turn) => sweepStreams(context, turn), scope),
    ),
};
