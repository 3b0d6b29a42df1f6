import { groupOf, type KubeObject, matchesLabels } from "@skerry/kube";
import type { Policy, ResourceSelector } from "./kinds/propagation-policy.ts";
import { POLICY_LABEL } from "./names.ts";

export type Binding =
  | { readonly kind: "bound"; readonly policy: Policy }
  /** The object names a policy that does not exist. Selectors do not stand in for it. */
  | { readonly kind: "missing"; readonly name: string }
  | { readonly kind: "unbound" };

/** A policy that could bind an object, and the selector by which; none if the object names it. */
export interface Contender {
  readonly policy: Policy;
  readonly selector?: ResourceSelector;
  readonly exactness: number;
}

/** Chooses an object's policy among those of its namespace and the cluster-scoped ones. */
export function bind(object: KubeObject, policies: readonly Policy[]): Binding {
  const [best] = contendersFor(object, policies);
  if (best) return { kind: "bound", policy: best.policy };
  const name = object.metadata.labels?.[POLICY_LABEL];
  return name ? { kind: "missing", name } : { kind: "unbound" };
}

/** From the winner down. A policy is there once for each of its selectors that matches. */
export function contendersFor(object: KubeObject, policies: readonly Policy[]): Contender[] {
  const name = object.metadata.labels?.[POLICY_LABEL];
  if (name) {
    const named = policies.filter(({ metadata }) => metadata.name === name);
    return named.sort(byScopeAndName).map((policy) => ({ policy, exactness: Infinity }));
  }
  return policies
    .flatMap((policy) =>
      (policy.spec.resourceSelectors ?? [])
        .filter((selector) => selects(selector, object))
        .map((selector) => ({ policy, selector, exactness: exactnessOf(selector) })),
    )
    .sort(
      (a, b) =>
        b.policy.spec.priority - a.policy.spec.priority ||
        b.exactness - a.exactness ||
        byScopeAndName(a.policy, b.policy),
    );
}

/** The first rule of that order by which one contender comes after another. */
export function whyBehind(loser: Contender, winner: Contender): string {
  const [theirs, best] = [loser.policy.spec.priority, winner.policy.spec.priority];
  if (loser.selector && theirs < best) return `its priority is ${theirs}, against ${best}`;
  if (loser.exactness < winner.exactness) return "its selector is less exact";
  if (loser.policy.kind !== winner.policy.kind) return "it is cluster-scoped";
  return "its name comes later";
}

export function selects(selector: ResourceSelector, { apiVersion, kind, metadata }: KubeObject): boolean {
  return (
    (selector.apiVersion === undefined || groupOf(selector.apiVersion) === groupOf(apiVersion)) &&
    (selector.kind ?? kind) === kind &&
    (selector.name ?? metadata.name) === metadata.name &&
    (selector.namespace ?? metadata.namespace) === metadata.namespace &&
    matchesLabels(selector.labelSelector, metadata.labels)
  );
}

/** A name outweighs all else, then labels, the kind, the group and the namespace. */
function exactnessOf({ name, labelSelector, kind, apiVersion, namespace }: ResourceSelector): number {
  const labels =
    Object.keys(labelSelector?.matchLabels ?? {}).length || labelSelector?.matchExpressions?.length;
  return [name, labels, kind, apiVersion, namespace].reduce<number>(
    (rank, given) => 2 * rank + (given ? 1 : 0),
    0,
  );
}

function byScopeAndName({ metadata: a }: Policy, { metadata: b }: Policy): number {
  return Number(!a.namespace) - Number(!b.namespace) || Number(a.name > b.name) - Number(a.name < b.name);
}
