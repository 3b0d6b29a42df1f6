/** An object, and all that follows from it by its kind's interpreter. It is asked for often, so remembered. */
import { DEPENDS_ON, hasOrdinals, isJob, SUSPEND } from "@skerry/api";
import { digestOf, isRecord, type KubeObject, listAt, podLimits, podRequests, valueAt } from "@skerry/kube";
import { type Dependencies, dependenciesOf } from "./dependencies.ts";
import { type Interpreter, runsPods } from "./interpreter.ts";

export interface Reading {
  readonly object: KubeObject;
  readonly type: Interpreter;
  readonly runsPods: boolean;
  readonly runsOnce: boolean;
  /** Undefined if it has none. */
  readonly replicas: number | undefined;
  readonly podSpec: Record<string, unknown> | undefined;
  readonly needs: PodNeeds | undefined;
  /** Its pods have volumes that outlive them, and whose data does not follow it to another member. */
  readonly usesClaims: boolean;
  /** Before any override. */
  readonly dependencies: Dependencies;
  /**
   * A hash of all that the scheduler reads in it. The dispatcher waits while the Placement's differs,
   * so an edit never arrives with shares that were decided for its predecessor.
   */
  readonly inputs: string;
}

export type PodNeeds = ReturnType<typeof needsOf>;

export function read(object: KubeObject, type: Interpreter): Reading {
  const { labels = {}, annotations = {} } = object.metadata;
  const found = type.podSpec && valueAt(object, ...type.podSpec);
  const podSpec = isRecord(found) ? found : undefined;
  const needs = podSpec && needsOf(podSpec);
  const replicas = replicasOf(object, type);
  const runsOnce = type.runsOnce?.(object) ?? false;
  const dependencies = dependenciesOf(object, type, annotations[DEPENDS_ON]);
  const usesClaims =
    ((hasOrdinals(object) || type.crd !== undefined) &&
      listAt(object, "spec", "volumeClaimTemplates").length > 0) ||
    listAt(podSpec, "volumes").some((volume) => valueAt(volume, "persistentVolumeClaim"));

  const inputs = digestOf({
    labels,
    replicas: isJob(object) ? valueAt(object, "spec", "parallelism") : replicas,
    needs: needs?.digest,
    claims: usesClaims || undefined,
    suspend: annotations[SUSPEND],
  });
  return {
    object,
    type,
    runsPods: runsPods(type),
    runsOnce,
    replicas,
    podSpec,
    needs,
    usesClaims,
    dependencies,
    inputs,
  };
}

/** Only a built-in kind is known to mean one replica by saying nothing. */
function replicasOf(object: KubeObject, { replicas: path, crd }: Interpreter): number | undefined {
  if (!path) return undefined;
  const count = valueAt(object, ...path);
  if (typeof count === "number" && Number.isInteger(count) && count >= 0 && count < 2 ** 31) return count;
  return crd ? undefined : 1;
}

/** All that decides which nodes a pod fits. */
function needsOf(spec: Record<string, unknown>) {
  const where = {
    nodeName: spec["nodeName"],
    nodeSelector: spec["nodeSelector"],
    terms: valueAt(
      spec,
      "affinity",
      "nodeAffinity",
      "requiredDuringSchedulingIgnoredDuringExecution",
      "nodeSelectorTerms",
    ),
    tolerations: spec["tolerations"],
  };
  const needs = { requests: podRequests(spec), limits: podLimits(spec), where };
  return { ...needs, digest: digestOf(needs) };
}
