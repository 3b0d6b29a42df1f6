import { POLICY_LABEL, type Policy, type ResourceSelector } from "@skerry/api";
import { groupOf, type KubeObject, matchesLabels } from "@skerry/kube";

export type Binding =
  | { readonly kind: "bound"; readonly policy: Policy }
  /** The object names a policy that does not exist. Selectors do not stand in for it. */
  | { readonly kind: "missing"; readonly name: string }
  | { readonly kind: "unbound" };

/** Chooses an object's policy among those of its namespace and the cluster-scoped ones. */
export function bind(object: KubeObject, policies: readonly Policy[]): Binding {
  const name = object.metadata.labels?.[POLICY_LABEL];
  if (name) {
    const [policy] = policies.filter(({ metadata }) => metadata.name === name).sort(byScopeAndName);
    return policy ? { kind: "bound", policy } : { kind: "missing", name };
  }

  const [best] = policies
    .flatMap((policy) =>
      (policy.spec.resourceSelectors ?? [])
        .filter((selector) => selects(selector, object))
        .map((selector) => ({ policy, exactness: exactnessOf(selector) })),
    )
    .sort(
      (a, b) =>
        b.policy.spec.priority - a.policy.spec.priority ||
        b.exactness - a.exactness ||
        byScopeAndName(a.policy, b.policy),
    );
  return best ? { kind: "bound", policy: best.policy } : { kind: "unbound" };
}

function selects(selector: ResourceSelector, { apiVersion, kind, metadata }: KubeObject): boolean {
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
