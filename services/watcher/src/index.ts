import { type Cluster, isPull } from "@skerry/api";
import { FLEET } from "@skerry/bus";
import {
  type AgentService,
  type Context,
  forEachOwnMember,
  pushTask,
  type Service,
  together,
  unitOfMember,
} from "@skerry/runtime";
import { watchHub } from "./hub/watch-hub.ts";
import { watchMember } from "./member/watch-member.ts";
import { attendTask } from "./pull/attend.ts";
import { serveConsole } from "./pull/serve-console.ts";
import { sweepStreams } from "./sweep-streams.ts";

export const watcher: Service = {
  name: "watcher",
  units: (view) => [FLEET, ...view.clusters().map(unitOfMember)],
  run: (context, signal) =>
    together(
      signal,
      (scope) => context.shares.whileOwning(FLEET, (turn) => watchHub(context, turn), scope),
      (scope) => forEachOwnMember(context, (cluster) => taskFor(context, cluster), scope),
      (scope) => context.shares.whileOwning(FLEET, (turn) => sweepStreams(context, turn), scope),
    ),
};

const taskFor = (context: Context, cluster: Cluster) =>
  isPull(cluster) ? attendTask(context, cluster) : pushTask(context, cluster, watchMember);

export const watcherAgent: AgentService = {
  name: "watcher",
  writes: false,
  run: (agent, signal) =>
    together(
      signal,
      (scope) => watchMember(agent, scope),
      (scope) => serveConsole(agent, scope),
    ),
};
