import { forEachOwnMember, memberUnits, pushTask, type Service } from "@skerry/runtime";
import { syncMember } from "./sync-member.ts";

export const sync: Service = {
  name: "sync",
  units: memberUnits,
  run(context, signal) {
    const { view } = context;
    return forEachOwnMember(
      context,
      (cluster) => view.trusted && pushTask(context, cluster, syncMember),
      signal,
    );
  },
};
