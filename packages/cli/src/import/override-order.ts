/**
 * Both peers apply cluster-scoped overrides first, and Karmada then goes from the widest selector to the most
 * exact, then by name. Skerry applies namespaced ones first, and goes by name alone. So a policy that could
 * lose its last word is given a name, and if need be a scope, that keeps it.
 */
import type { OverrideRule, ResourceSelector } from "@skerry/api";
import type { Draft, OverrideSpec } from "./draft.ts";
import { mayEditSame, maySelectSame } from "./overlap.ts";

type Override = Draft<OverrideSpec>;

const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
const exactnessOf = ({ name, labelSelector }: ResourceSelector) => (name ? 2 : labelSelector ? 1 : 0);
const mostExactOf = ({ spec }: Override) => Math.max(...spec.resourceSelectors.map(exactnessOf));

const byPeersOrder = (a: Override, b: Override) =>
  Number(b.isClusterScoped) - Number(a.isClusterScoped) ||
  mostExactOf(a) - mostExactOf(b) ||
  compare(a.name, b.name);

const byOurOrder = (a: Override, b: Override) =>
  Number(a.isClusterScoped) - Number(b.isClusterScoped) || compare(a.name, b.name);

export function inPeersOrder(drafts: readonly Override[]): Override[] {
  const settled: Override[] = [];
  for (const draft of drafts.toSorted(byPeersOrder)) {
    const rivals = settled.filter((earlier) => clash(earlier, draft));
    for (const rival of rivals) reportIfOrderVaries(rival, draft);
    const last = rivals.sort(byOurOrder).at(-1);
    settled.push(last && byOurOrder(last, draft) >= 0 ? movedAfter(last, draft) : draft);
  }
  return settled;
}

function selectorPairsOf(a: Override, b: Override) {
  const within = ({ namespace, spec }: Override) =>
    spec.resourceSelectors.map((each) => ({ namespace, ...each }));
  return within(a).flatMap((one) =>
    within(b).flatMap((other) => (maySelectSame(one, other) ? { one, other } : [])),
  );
}

const clash = (a: Override, b: Override) =>
  maySelectSame({ namespace: a.namespace }, { namespace: b.namespace }) &&
  selectorPairsOf(a, b).length > 0 &&
  a.spec.rules.some((one) => b.spec.rules.some((other) => mayEditSame(one, other)));

function reportIfOrderVaries(earlier: Override, later: Override): void {
  if (earlier.source.isClusterScoped !== later.source.isClusterScoped) return;
  const byName = compare(earlier.source.name, later.source.name);
  if (
    selectorPairsOf(earlier, later).every(
      ({ one, other }) => (exactnessOf(one) - exactnessOf(other) || byName) <= 0,
    )
  ) {
    return;
  }
  later.source.root
    .at("spec", "resourceSelectors")
    .gap(
      `for some objects it comes before ${earlier.source.name}, which edits the same fields, and Skerry has one order for all`,
      "Split it into policies whose selectors are equally exact.",
    );
}

/** Only these can do more in a cluster-scoped policy than in a namespaced one. */
const mayReachFurther = ({ jsonPatch, fieldPatch, labels, annotations }: OverrideRule) =>
  (jsonPatch ?? fieldPatch) !== undefined ||
  [labels, annotations]
    .flatMap((edit) => [...Object.keys(edit?.set ?? {}), ...(edit?.remove ?? [])])
    .some((key) => /(kubernetes|k8s)\.io\//.test(key) && !key.startsWith("app.kubernetes.io/"));

function movedAfter(last: Override, draft: Override): Override {
  const field = draft.source.root.at("metadata", "name");
  const why = `to apply after ${last.name}, which may edit the same fields`;
  if (draft.isClusterScoped === last.isClusterScoped) {
    const name = `${last.name}.${draft.name}`;
    field.note(`became ${name}, ${why}.`);
    return { ...draft, name };
  }
  const { namespace, spec } = draft;
  if (!namespace) {
    field.gap(`it has to become cluster-scoped ${why}, and names no namespace`, "Give one with -n.");
    return draft;
  }
  if (spec.rules.some(mayReachFurther)) {
    const instead =
      "Merge the two, or if you trust all that it does, make it a ClusterOverridePolicy yourself.";
    field.gap(`it has to become cluster-scoped ${why}, which would lift the limits on its patches`, instead);
    return draft;
  }
  const name = `${last.name}.${namespace}.${draft.name}`;
  field.note(`became the ClusterOverridePolicy ${name}, ${why}. Its namespace's users cannot edit that.`);
  const resourceSelectors = spec.resourceSelectors.map((selector) => ({ ...selector, namespace }));
  return {
    ...draft,
    name,
    namespace: undefined,
    isClusterScoped: true,
    spec: { ...spec, resourceSelectors },
  };
}
