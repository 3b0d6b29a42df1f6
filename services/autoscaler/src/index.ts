import { partitionOfKey } from "@skerry/bus";
import { type Service, together } from "@skerry/runtime";
import { Autoscalers } from "./autoscalers.ts";
import { Members } from "./members.ts";
import { Rounds } from "./rounds.ts";

export const autoscaler: Service = {
  name: "autoscaler",
  run(context, signal) {
    const queue = context.queue("autoscalers", 16, partitionOfKey);
    const autoscalers = new Autoscalers(context.view, signal);
    const members = new Members(context, (key) => queue.add(key));
    const rounds = new Rounds(context, autoscalers, members);

    // An HPA that went while the view was untrusted is still in `rounds`.
    const replay = () => queue.replay([...autoscalers.keys(), ...rounds.keys(), ...members.asked()]);
    autoscalers.changes.listen((key) => queue.add(key), signal);
    context.view.fleetChanges.listen(replay, signal);
    context.shares.changes.listen(() => {
      for (const key of rounds.keys()) if (!context.shares.owns(partitionOfKey(key))) rounds.forget(key);
      replay();
    }, signal);
    replay();

    return together(
      signal,
      (scope) => members.run(scope),
      (scope) => queue.run((key) => rounds.reconcile(key, scope), scope),
    );
  },
};
