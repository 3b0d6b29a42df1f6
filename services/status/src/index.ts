import { splitKey } from "@skerry/kube";
import { Fleet, followSources, type Service, together } from "@skerry/runtime";
import { openMember } from "./member-view.ts";
import { ClusterReporter } from "./report-cluster.ts";
import { ObjectReporter } from "./report-object.ts";

export const status: Service = {
  name: "status",
  run(context, signal) {
    const { view, bus } = context;
    const objects = context.queue("objects", 32);
    const clusters = context.queue("clusters", 8);

    const members = new Fleet((name, scope) => {
      const listeners = {
        object: (key: string) => objects.add(key),
        kind: (kind: string) =>
          objects.replay([...view.sourceKeys()].filter((key) => splitKey(key).groupKind === kind)),
        health: () => clusters.add(name),
      };
      return openMember(bus, name, listeners, scope);
    });
    const objectReporter = new ObjectReporter(context, members);
    const clusterReporter = new ClusterReporter(context, members, signal);

    const replayObjects = followSources(view, objects, signal);
    const replayClusters = () => clusters.replay(view.clusters().map(({ metadata }) => metadata.name));
    view.fleetChanges.listen(replayClusters, signal);
    const opened = () => {
      replayObjects();
      replayClusters();
    };

    return together(
      signal,
      (scope) => members.run(view, opened, scope),
      (scope) => objects.run((key) => objectReporter.reconcile(key, scope), scope),
      (scope) => clusters.run((name) => clusterReporter.reconcile(name, scope), scope),
    );
  },
};
