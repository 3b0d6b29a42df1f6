import { forEachMember, pushTask, type Service, together } from "@skerry/runtime";
import { watchHub } from "./hub/watch-hub.ts";
import { watchMember } from "./member/watch-member.ts";
import { sweepStreams } from "./sweep-streams.ts";

export const watcher: Service = {
  name: "watcher",
  run: (context, signal) =>
    together(
      signal,
      (scope) => watchHub(context, scope),
      (scope) => forEachMember(context.view, (cluster) => pushTask(context, cluster, watchMember), scope),
      (scope) => sweepStreams(context, scope),
    ),
};
