import { type KubeObject, matchesLabels, valueAt } from "@skerry/kube";
import { hasReadyCondition } from "../nodes.ts";
import { Pod } from "../pod-status.ts";
import type { Load, Usage } from "./load.ts";

export interface PodUsage {
  readonly pod: KubeObject;
  readonly containers: readonly { readonly name: string; readonly usage: Usage }[];
}

export function sumOf(usages: readonly Usage[]): Usage {
  return usages.reduce((a, b) => ({ cpu: a.cpu + b.cpu, memory: a.memory + b.memory }), {
    cpu: 0,
    memory: 0,
  });
}

/** What the running pods of one namespace use under its loads. Those whose metrics are absent are left out. */
export function usageOf(pods: readonly KubeObject[], loads: readonly Load[]): PodUsage[] {
  const running = pods.filter((pod) => valueAt(pod, "status", "phase") === "Running");
  const spread = loads.map((load) => ({
    load,
    among: running.filter((pod) => bears(pod, load) && isServing(pod)).length,
  }));

  return running.flatMap((pod) => {
    const borne = spread.filter(({ load }) => bears(pod, load));
    if (borne.some(({ load }) => load.absent)) return [];

    const { containers, initContainers } = Pod.parse(pod).spec;
    const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === "Always");
    const usageIn = (name: string) =>
      sumOf(
        borne
          .filter(({ load }) => name === (load.container ?? containers[0]?.name))
          .flatMap(({ load: { each, total }, among }) =>
            isServing(pod) ? [each, { cpu: total.cpu / among, memory: total.memory / among }] : [each],
          ),
      );
    return {
      pod,
      containers: [...containers, ...sidecars].map(({ name }) => ({ name, usage: usageIn(name) })),
    };
  });
}

const isServing = (pod: KubeObject) => hasReadyCondition(pod) && !pod.metadata.deletionTimestamp;

function bears({ metadata }: KubeObject, { labels, workload }: Load): boolean {
  if (labels) return matchesLabels({ matchLabels: labels }, metadata.labels);
  const owner = metadata.ownerReferences?.find(({ controller }) => controller)?.name ?? metadata.name;
  // A Deployment names each ReplicaSet after itself and this hash.
  const hash = metadata.labels?.["pod-template-hash"];
  return owner === workload || (hash !== undefined && owner === `${workload}-${hash}`);
}
