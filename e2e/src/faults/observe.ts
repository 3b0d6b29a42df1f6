import {
  groupKindOf,
  keyOf,
  type Kind,
  type Kube,
  type KubeObject,
  refOf,
  valueAt,
  watch,
} from "@skerry/kube";
import type { Judge, Seen } from "./judge.ts";
import { editOf } from "./workload.ts";

/** A member's controller manager puts it in every namespace. */
const ROOT_CA = "kube-root-ca.crt";

export interface Observation {
  readonly judge: Judge;
  readonly cluster: string;
  readonly namespaces: readonly string[];
}

/** Tells the judge of all that a cluster's own API server shows of one kind. */
export async function observe(
  kube: Kube,
  kind: Kind,
  { judge, cluster, namespaces }: Observation,
  signal: AbortSignal,
): Promise<void> {
  let unseen = new Set<string>();
  for await (const event of watch(kube, kind, signal)) {
    if (event.type === "listing") {
      const known = [...judge.objectsIn(cluster).keys()];
      unseen = new Set(known.filter((key) => key.startsWith(`${groupKindOf(kind)}/`)));
    } else if (event.type === "listed") {
      for (const key of unseen) judge.saw(cluster, key, undefined);
    } else if (event.type !== "failed") {
      const { namespace = "", name } = event.object.metadata;
      if (!namespaces.includes(namespace) || name === ROOT_CA) continue;
      const key = keyOf(refOf(event.object));
      unseen.delete(key);
      judge.saw(cluster, key, event.type === "present" ? seenOf(event.object) : undefined);
    }
  }
}

function seenOf(object: KubeObject): Seen {
  const { uid, resourceVersion: revision, generation } = object.metadata;
  return {
    uid,
    revision,
    edit: editOf(object),
    ready: Number(valueAt(object, "status", "readyReplicas") ?? 0),
    isObserved: generation !== undefined && valueAt(object, "status", "observedGeneration") === generation,
  };
}
