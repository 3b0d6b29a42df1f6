/** Deleting a namespace deletes all that is in it, so first make sure that there is nothing. */
import { GROUP, HUB_LABEL, isBuiltIn, kindTravels, marksOf } from "@skerry/api";
import { describe, groupKindOf, groupOf, keyOf, type KubeObject, messageOf, refOf } from "@skerry/kube";
import type { Target } from "./target.ts";

export type Verdict =
  | { readonly kind: "empty" }
  /** It is not known to be empty, but may be soon. */
  | { readonly kind: "wait"; readonly message: string }
  | { readonly kind: "keep"; readonly message: string };

export async function inspectNamespace(
  target: Target,
  namespace: string,
  isLeaving: (key: string) => boolean,
  signal: AbortSignal,
): Promise<Verdict> {
  const { resources, failed } = await target.kube.discovery.survey(signal);
  const namespaced = resources.filter((resource) => resource.namespaced);
  const namespacedKinds = new Set(namespaced.map(groupKindOf));
  const stored = namespaced.filter(
    (resource) =>
      ["list", "delete"].every((verb) => resource.verbs.includes(verb)) &&
      (kindTravels(resource) || groupOf(resource.apiVersion) === GROUP),
  );
  let waitingFor =
    failed[0] && `the member's API ${failed[0].group} does not answer: ${messageOf(failed[0].error)}`;

  for (const { apiVersion, kind } of stored) {
    for await (const { objects } of target.kube.pages({ apiVersion, kind, namespace }, signal)) {
      for (const object of objects.filter((candidate) => !isIncidental(candidate, namespacedKinds, target))) {
        const message = `the namespace still holds ${describe(refOf(object))}`;
        const ours = marksOf(object, target.privateKey)?.hub === target.hubId;
        if (!ours || !isLeaving(keyOf(refOf(object)))) return { kind: "keep", message };
        waitingFor = message;
      }
    }
  }
  return waitingFor ? { kind: "wait", message: waitingFor } : { kind: "empty" };
}

/** It is in every namespace, is going already, or only exists for another object here, which counts itself. */
function isIncidental(object: KubeObject, namespacedKinds: ReadonlySet<string>, target: Target): boolean {
  const { ownerReferences = [], deletionTimestamp, labels } = object.metadata;
  const isDependent =
    ownerReferences.length > 0 && ownerReferences.every((o) => namespacedKinds.has(groupKindOf(o)));
  // The Endpoints of a Service name no owner, but have its labels.
  const isOfOurService =
    groupKindOf(object) === "Endpoints" &&
    labels?.[HUB_LABEL] === target.hubId &&
    !marksOf(object, target.privateKey);
  return isBuiltIn(object) || deletionTimestamp !== undefined || isDependent || isOfOurService;
}
