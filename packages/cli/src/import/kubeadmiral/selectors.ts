import type { ResourceSelector } from "@skerry/api";
import * as z from "zod";
import type { Source } from "../draft.ts";
import type { Field } from "../findings.ts";
import { type Members, membersOf, type Requirement } from "../members.ts";
import { listOf, requirementWith, StringMap } from "../shared-schemas.ts";

/** The labels by which an object names its policies. */
export const BINDING_LABELS = {
  PropagationPolicy: "kubeadmiral.io/propagation-policy-name",
  ClusterPropagationPolicy: "kubeadmiral.io/cluster-propagation-policy-name",
  OverridePolicy: "kubeadmiral.io/override-policy-name",
  ClusterOverridePolicy: "kubeadmiral.io/cluster-override-policy-name",
} as const;

/** An object that names a namespaced policy waits for it, and never falls back on the cluster-scoped one. */
export function propagationSelector({ name, isClusterScoped }: Source): ResourceSelector {
  const { PropagationPolicy: namespaced, ClusterPropagationPolicy: clusterScoped } = BINDING_LABELS;
  if (!isClusterScoped) return { labelSelector: { matchLabels: { [namespaced]: name } } };
  const matchExpressions: Requirement[] = [{ key: namespaced, operator: "DoesNotExist" }];
  return { labelSelector: { matchLabels: { [clusterScoped]: name }, matchExpressions } };
}

export function overrideSelector({ name, isClusterScoped }: Source): ResourceSelector {
  const label = BINDING_LABELS[isClusterScoped ? "ClusterOverridePolicy" : "OverridePolicy"];
  return { labelSelector: { matchLabels: { [label]: name } } };
}

const Requirements = listOf(requirementWith("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"));
const Term = z.object({ matchExpressions: Requirements, matchFields: Requirements });
type Term = z.infer<typeof Term>;

export const Choice = z.object({ clusterSelector: StringMap.optional(), clusterAffinity: listOf(Term) });

const LEFT_OUT = "Until then, all that it governs is left out.";

/** The names, the selector and one of the terms must all agree. No names means any. */
export function membersIn(
  listed: readonly string[],
  { clusterSelector, clusterAffinity }: z.infer<typeof Choice>,
  field: Field,
): Members | undefined {
  let names = listed.length > 0 ? listed : undefined;
  if (clusterAffinity.length === 0) return membersOf(names, clusterSelector);

  const terms = field.at("clusterAffinity");
  const term = singleTermOf(clusterAffinity, terms);
  if (!term) return undefined;

  const requirements: Requirement[] = [];
  for (const [index, { key, operator, values }] of term.matchExpressions.entries()) {
    if (operator === "Gt" || operator === "Lt") {
      const instead = `Use In, with the values that qualify. ${LEFT_OUT}`;
      return terms.at(0, "matchExpressions", index).gap("Skerry does not compare labels as numbers", instead);
    }
    requirements.push({ key, operator, values });
  }
  for (const [index, { key, operator, values = [] }] of term.matchFields.entries()) {
    if (key === "metadata.name" && operator === "In")
      names = (names ?? values).filter((n) => values.includes(n));
    else if (key === "metadata.name" && operator === "NotIn" && names)
      names = names.filter((n) => !values.includes(n));
    else {
      const instead = `List them by name, or select them by a label. ${LEFT_OUT}`;
      return terms.at(0, "matchFields", index).gap("Skerry can only list the members to use", instead);
    }
  }
  if (names?.length === 0) return terms.gap("leaves no member", `Correct the names. ${LEFT_OUT}`);
  return membersOf(names, clusterSelector, requirements);
}

/** Terms are alternatives, which a selector has only among the values of one key. */
function singleTermOf(terms: readonly Term[], field: Field): Term | undefined {
  for (const list of ["matchExpressions", "matchFields"] as const) {
    const all = terms.flatMap((term) => term[list]);
    const key = all[0]?.key;
    const isLone = (term: Term) => term[list].length === 1 && sizeOf(term) === 1;
    if (key && terms.every(isLone) && all.every((each) => each.key === key && each.operator === "In")) {
      const values = [...new Set(all.flatMap((each) => each.values ?? []))];
      return { matchExpressions: [], matchFields: [], [list]: [{ key, operator: "In", values }] };
    }
  }
  const [first, ...others] = terms;
  for (const index of others.keys()) {
    const reason = "Skerry's selector has no alternatives, so only the first term is used";
    field.at(index + 1).gap(reason, "Give the members of all terms one label, and select that.");
  }
  if (first && sizeOf(first) > 0) return first;
  return field.at(0).gap("an empty term matches no member", `Remove it. ${LEFT_OUT}`);
}

const sizeOf = ({ matchExpressions, matchFields }: Term) => matchExpressions.length + matchFields.length;
