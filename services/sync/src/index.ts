import { isPull } from "@skerry/api";
import { type AgentService, forEachOwnMember, pushTask, type Service, unitOfMember } from "@skerry/runtime";
import { syncMember } from "./sync-member.ts";

export const sync: Service = {
  name: "sync",
  units: (view) =>
    view
      .clusters()
      .filter((cluster) => !isPull(cluster))
      .map(unitOfMember),
  run: (context, signal) =>
    forEachOwnMember(
      context,
      (cluster) =>
        context.view.trusted && !isPull(cluster) ? pushTask(context, cluster, syncMember) : undefined,
      signal,
    ),
};

export const syncAgent: AgentService = { name: "sync", writes: true, run: syncMember };
