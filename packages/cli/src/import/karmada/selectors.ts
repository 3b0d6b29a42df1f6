import type { ResourceSelector } from "@skerry/api";
import * as z from "zod";
import type { Source } from "../draft.ts";
import type { Field } from "../findings.ts";
import { type Members, membersOf, type Requirement } from "../members.ts";
import { LabelSelector, listOf, requirementWith, Strings, Text } from "../shared-schemas.ts";

export const Selector = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: Text,
  name: Text,
  labelSelector: LabelSelector.optional(),
});

/** Karmada ignores the labels of a selector that has a name. */
export function selectorsOf(given: readonly z.infer<typeof Selector>[], source: Source): ResourceSelector[] {
  return given.flatMap(({ namespace, labelSelector, ...rest }, index) => {
    const selector = { ...rest, labelSelector: rest.name ? undefined : labelSelector };
    if (source.isClusterScoped) return { ...selector, namespace };
    if (!namespace || namespace === source.namespace) return selector;
    source.root
      .at("spec", "resourceSelectors", index, "namespace")
      .gap(
        "a namespaced policy selects only in its own namespace",
        `Put the policy in ${namespace}, or make it cluster-scoped.`,
      );
    return [];
  });
}

export const Affinity = z.object({
  labelSelector: LabelSelector.optional(),
  fieldSelector: z.object({ matchExpressions: listOf(requirementWith("In", "NotIn")) }).optional(),
  clusterNames: Strings,
  exclude: Strings,
});
export type Affinity = z.infer<typeof Affinity>;

export function membersIn(affinity: Affinity | undefined, field: Field): Members | undefined {
  if (!affinity) return {};
  const { labelSelector, fieldSelector, clusterNames, exclude } = affinity;
  const names = clusterNames.filter((name) => !exclude.includes(name));
  if (exclude.length > 0 && names.length === 0) {
    return field
      .at("exclude")
      .gap(
        clusterNames.length > 0 ? "leaves no member" : "Skerry lists the members to use, not those to avoid",
        "List the others in clusterNames, or select them by a label. Until then, all that it governs is left out.",
      );
  }
  const fields = (fieldSelector?.matchExpressions ?? []).flatMap((requirement, index): Requirement[] => {
    const { key, operator } = requirement;
    field.at("fieldSelector", "matchExpressions", index).note(labelNeeded(key));
    // NotIn alone would admit every member that nobody has labelled yet.
    return operator === "In" ? [requirement] : [requirement, { key, operator: "Exists" }];
  });
  return membersOf(names.length > 0 ? names : undefined, labelSelector?.matchLabels, [
    ...(labelSelector?.matchExpressions ?? []),
    ...fields,
  ]);
}

export const labelNeeded = (key: string): string =>
  `became the label ${key}, and a member without it is not chosen. Join each with --label ${key}=VALUE.`;
