import {
  type AppliedOverride,
  clusterOverridePolicies,
  OVERRIDE_LABEL,
  type OverridePolicy,
  selects,
} from "@skerry/api";
import type { KubeObject } from "@skerry/kube";

export type Selection =
  | { readonly kind: "selected"; readonly overrides: AppliedOverride[] }
  /** The object names a policy that does not exist, and must not be sent without it. */
  | { readonly kind: "missing"; readonly name: string };

export const isClusterScoped = ({ kind }: { readonly kind: string }): boolean =>
  kind === clusterOverridePolicies.kind;

/** An object's overrides in the order in which they apply, which gives the operator the last word. */
export function selectOverrides(object: KubeObject, policies: readonly OverridePolicy[]): Selection {
  const { namespace, labels } = object.metadata;
  const inReach = policies
    .filter((policy) => isClusterScoped(policy) || (namespace && policy.metadata.namespace === namespace))
    .sort(byScopeAndName);

  const name = labels?.[OVERRIDE_LABEL];
  const named = inReach.find(({ metadata }) => metadata.name === name);
  if (name && !named) return { kind: "missing", name };

  const overrides = inReach
    .filter((policy) => policy === named || policy.spec.resourceSelectors?.some((s) => selects(s, object)))
    .map(({ kind, metadata, spec }) => ({
      kind,
      name: metadata.name,
      generation: metadata.generation ?? 1,
      rules: spec.rules,
    }));
  return { kind: "selected", overrides };
}

function byScopeAndName(a: OverridePolicy, b: OverridePolicy): number {
  const [x, y] = [a.metadata.name, b.metadata.name];
  return Number(isClusterScoped(a)) - Number(isClusterScoped(b)) || Number(x > y) - Number(x < y);
}
