/** Hashes that say whether an object has changed, each for one reader. They are asked for often, so remembered. */
import { digestOf, type KubeObject, memoized, podLimits, podRequests, valueAt, without } from "@skerry/kube";
import { LAST_APPLIED } from "./names.ts";
import { isSecret } from "./traits.ts";
import { isDeployment, isJob, podSpecOf, replicasOf, usesClaims } from "./workloads.ts";

/** All that decides which nodes a pod fits. */
export const podNeedsOf = memoized((object: KubeObject) => {
  const spec = podSpecOf(object);
  if (!spec) return undefined;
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
});

/**
 * A hash of all that the scheduler reads in an object. The dispatcher waits while the Placement's
 * differs, so an edit never arrives with shares that were decided for its predecessor.
 */
export const schedulingInputsOf = memoized((object: KubeObject): string =>
  digestOf({
    labels: object.metadata.labels ?? {},
    replicas: isJob(object) ? valueAt(object, "spec", "parallelism") : replicasOf(object),
    needs: podNeedsOf(object)?.digest,
    claims: usesClaims(object) || undefined,
  }),
);

/** Changes with every edit of an object, and not when Skerry writes its status. */
export function editionOf(object: KubeObject): string {
  const { uid, generation, resourceVersion } = object.metadata;
  return `${uid} ${isDeployment(object) ? `${generation} ${schedulingInputsOf(object)}` : resourceVersion}`;
}

/** Like the edition, but the same in a restored hub. A Secret's content is not to be had, so its revision stands in. */
export const contentHashOf = memoized((object: KubeObject): string => {
  const { labels = {}, annotations, resourceVersion } = object.metadata;
  if (isSecret(object)) return resourceVersion;
  return digestOf([without(object, "metadata", "status"), labels, without(annotations, LAST_APPLIED)]);
});
