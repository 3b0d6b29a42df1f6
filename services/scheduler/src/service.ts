import { partitionOfKey } from "@skerry/bus";
import { splitKey } from "@skerry/kube";
import { Fleet, followSources, type Service, together } from "@skerry/runtime";
import { Claims } from "./live/claims.ts";
import { Decider } from "./live/decider.ts";
import { LiveMember } from "./live/member.ts";
import { Surroundings } from "./live/surroundings.ts";
import { Scheduling } from "./reconcile.ts";
import { Webhooks } from "./webhooks/client.ts";

export const scheduler: Service = {
  name: "scheduler",
  async run(context, signal) {
    const { view, bus, settings, shares } = context;
    const queue = context.queue("objects", 32, partitionOfKey);
    const keysWhere = (part: "namespace" | "groupKind", value: string) =>
      [...view.sourceKeys()].filter((key) => !value || splitKey(key)[part] === value);

    const changedInMember = (key: string, isRemoved = false) => {
      surroundings.reservations.outdate(key);
      const spec = view.placementOf(key)?.spec;
      const isWaiting = spec?.move ?? spec?.run ?? spec?.dependencies?.find(({ former }) => former);
      if (isRemoved || isWaiting || spec?.policy?.rules.autoMigration) queue.add(key);
    };
    const members = new Fleet<LiveMember>((name, scope) =>
      LiveMember.open(
        bus,
        name,
        {
          object: (key) => changedInMember(key, members.get(name)?.outcomeOf(key)?.state === "Removed"),
          kind: (groupKind) => keysWhere("groupKind", groupKind).forEach((key) => changedInMember(key)),
          counted: () => recount(),
        },
        scope,
      ),
    );
    const surroundings = new Surroundings(context, members, queue, signal);
    const replay = followSources(context, queue, signal);
    const recount = () => {
      for (const key of view.sourceKeys()) surroundings.reservations.outdate(key);
      replay();
    };
    view.policyChanges.listen((namespace) => queue.replay(keysWhere("namespace", namespace)), signal);

    const webhooks = new Webhooks(settings.allowUrls);
    const claims = await Claims.open(context, surroundings.reservations, signal);
    const decider = new Decider(context, surroundings, claims, webhooks);
    const scheduling = new Scheduling(context, members, surroundings, decider);
    shares.changes.listen(() => scheduling.keepOnly((key) => shares.owns(partitionOfKey(key))), signal);
    try {
      await together(
        signal,
        (scope) => members.run(view, recount, scope),
        (scope) => queue.run((key) => scheduling.reconcile(key, scope), scope),
      );
    } finally {
      await webhooks.close();
    }
  },
};
