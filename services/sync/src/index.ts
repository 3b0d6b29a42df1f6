import { forEachMember, pushTask, type Service } from "@skerry/runtime";
import { syncMember } from "./sync-member.ts";

export const sync: Service = {
  name: "sync",
  run(context, signal) {
    const { view } = context;
    return forEachMember(view, (cluster) => view.trusted && pushTask(context, cluster, syncMember), signal);
  },
};
