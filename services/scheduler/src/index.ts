import { outcomes } from "@skerry/bus";
import { splitKey } from "@skerry/kube";
import { Fleet, followSources, type Service, together } from "@skerry/runtime";
import { Scheduling } from "./reconcile.ts";

export const scheduler: Service = {
  name: "scheduler",
  run(context, signal) {
    const { view, bus } = context;
    const queue = context.queue("objects", 32);
    const replay = followSources(view, queue, signal);
    view.policyChanges.listen((namespace) => {
      queue.replay(
        [...view.sourceKeys()].filter((key) => !namespace || splitKey(key).namespace === namespace),
      );
    }, signal);

    const answers = new Fleet(async (member, scope) => {
      const mirror = await bus.mirror(outcomes(member), scope);
      mirror.changes.listen((key) => mirror.get(key)?.state === "Removed" && queue.add(key), scope);
      return mirror;
    });
    const scheduling = new Scheduling(context, answers);
    return together(
      signal,
      (scope) => answers.run(view, replay, scope),
      (scope) => queue.run((key) => scheduling.reconcile(key, scope), scope),
    );
  },
};
