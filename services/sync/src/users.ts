/**
 * What a pod can name is deleted only when nothing in the member names it. The member itself is asked,
 * since only it knows of old pods, of a copy that kept its last good form, and of workloads that are not ours.
 */
import { builtInTypes, dependencyKey, holdsIn, podDependenciesOf } from "@skerry/interpret";
import { describe, keyOf, type KubeObject, type Ref, refOf, valueAt } from "@skerry/kube";
import type { Verdict } from "./contents.ts";
import { Lineage } from "./lineage.ts";
import { Recent } from "./recent.ts";
import type { Target } from "./target.ts";

/** Each before what it makes, so that a pod which is made meanwhile is not missed. */
const WORKLOADS = [
  ...["CronJob", "Job"].map((kind) => ({ apiVersion: "batch/v1", kind })),
  ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].map((kind) => ({
    apiVersion: "apps/v1",
    kind,
  })),
  ...["ReplicationController", "Pod"].map((kind) => ({ apiVersion: "v1", kind })),
];

export class Users {
  readonly #byNamespace: Recent<ReadonlyMap<string, Verdict>>;

  constructor(target: Target, signal: AbortSignal) {
    this.#byNamespace = new Recent((namespace) => survey(target, namespace, signal));
  }

  /** By what the member said after the removal was ordered. Removals that come together share one answer. */
  async inspect(resource: Ref, orderedAt: number): Promise<Verdict> {
    const verdicts = await this.#byNamespace.get(resource.namespace ?? "", orderedAt);
    return verdicts.get(keyOf(resource)) ?? { kind: "empty" };
  }
}

async function survey(target: Target, namespace: string, signal: AbortSignal) {
  const verdicts = new Map<string, Verdict>();
  const lineage = new Lineage(target, signal);
  for (const workload of WORKLOADS) {
    const path = builtInTypes.of(workload).podSpec ?? [];
    for await (const { objects } of target.kube.pages({ ...workload, namespace }, signal)) {
      for (const object of objects.filter(mayRunPods)) {
        const named = podDependenciesOf(valueAt(object, ...path))
          .map(({ groupKind, name }) => dependencyKey(namespace, groupKind, name))
          .filter((key) => !verdicts.has(key));
        if (named.length === 0) continue;
        // Somebody else's workload may name it for ever, and gets to keep it.
        const kind = (await lineage.isForeign(object)) ? "keep" : "wait";
        for (const key of named)
          verdicts.set(key, { kind, message: `${describe(refOf(object))} still uses it` });
      }
    }
  }
  return verdicts;
}

function mayRunPods({ kind, metadata, spec, status }: KubeObject): boolean {
  if (kind === "Pod") return !["Succeeded", "Failed"].includes(String(valueAt(status, "phase")));
  if (metadata.deletionTimestamp) return false;
  if (kind === "Job") return !holdsIn(status, "Complete") && !holdsIn(status, "Failed");
  // A Deployment keeps its old ReplicaSets, empty, but it is the hub that rolls back.
  return !(kind === "ReplicaSet" && metadata.ownerReferences?.length && valueAt(spec, "replicas") === 0);
}
