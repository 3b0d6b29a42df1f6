import type { ResourceSelector } from "@skerry/api";
import * as z from "zod";
import { type Draft, draftOf, type OverrideSpec, type Source, specOf } from "../draft.ts";
import type { Field } from "../findings.ts";
import { containerAt, type Edit, jsonPatchOf, operationOf, rulesOf } from "../rules.ts";
import { listOf, StringMap, Strings } from "../shared-schemas.ts";
import { Affinity, membersIn, Selector, selectorsOf } from "./selectors.ts";

const operator = z.enum(["add", "remove", "replace"]);
const value = z.unknown().optional();

const Image = z.object({
  predicate: z.object({ path: z.string() }).optional(),
  component: z.enum(["Registry", "Repository", "Tag"]),
  operator,
  value: z.string().default(""),
});
const Words = z.object({
  containerName: z.string(),
  operator: operator.exclude(["replace"]),
  value: Strings,
});
const Keys = z.object({ operator, value: StringMap });
const Inner = listOf(z.object({ subPath: z.string(), operator, value }));

const Overriders = z.object({
  imageOverrider: listOf(Image),
  commandOverrider: listOf(Words),
  argsOverrider: listOf(Words),
  labelsOverrider: listOf(Keys),
  annotationsOverrider: listOf(Keys),
  fieldOverrider: listOf(z.object({ fieldPath: z.string(), json: Inner, yaml: Inner })),
  plaintext: listOf(z.object({ path: z.string(), operator, value })),
});

const Rule = z.object({ targetCluster: Affinity.optional(), overriders: Overriders.prefault({}) });

/** A policy without overrideRules is itself a rule, which is the deprecated form. */
const Spec = Rule.extend({ resourceSelectors: listOf(Selector), overrideRules: listOf(Rule) });

export function karmadaOverrides(source: Source): Draft<OverrideSpec>[] {
  const spec = specOf(source, Spec);
  const root = source.root.at("spec");
  const resourceSelectors =
    spec.resourceSelectors.length > 0 ? selectorsOf(spec.resourceSelectors, source) : [{}];

  function translate({ targetCluster, overriders }: z.infer<typeof Rule>, field: Field) {
    const members = membersIn(targetCluster, field.at("targetCluster"));
    const edits = editsOf(overriders, resourceSelectors, source, field.at("overriders"));
    return members ? rulesOf(members, edits) : [];
  }

  if (spec.overrideRules.length > 0 && Object.values(spec.overriders).some((list) => list.length > 0)) {
    root.at("overriders").gap("cannot go with overrideRules", "Make it one of the rules.");
  }
  if (spec.overrideRules.length > 0 && spec.targetCluster) {
    root
      .at("targetCluster")
      .gap("cannot go with overrideRules", "Move it into the rules. Until then the policy is left out.");
    return [];
  }
  const rules =
    spec.overrideRules.length > 0
      ? spec.overrideRules.flatMap((rule, index) => translate(rule, root.at("overrideRules", index)))
      : translate(spec, root);
  return resourceSelectors.length > 0 ? [draftOf(source, { resourceSelectors, rules })] : [];
}

/** In Karmada's order. */
function editsOf(
  overriders: z.infer<typeof Overriders>,
  selectors: readonly ResourceSelector[],
  source: Source,
  field: Field,
): (Edit | undefined)[] {
  const images = overriders.imageOverrider.map((overrider, index): Edit | undefined => {
    const entry = field.at("imageOverrider", index);
    const parts = partsOf(overrider, entry);
    if (!parts) return undefined;
    if (overrider.predicate) {
      const containers = containerAt(overrider.predicate.path, selectors, source, entry.at("predicate"));
      return containers && { image: { ...parts, containers } };
    }
    if (selectors.some(({ kind = "CronJob" }) => kind === "CronJob")) {
      entry.note("reaches CronJobs too, which Karmada passes over.");
    }
    return { image: { ...parts, skipInitContainers: true } };
  });
  const inStrings = overriders.fieldOverrider.map(({ fieldPath: path, json, yaml }): Edit | undefined => {
    const [format, given] = yaml.length > 0 ? (["YAML", yaml] as const) : (["JSON", json] as const);
    const patch = given.map(({ subPath, ...rest }) => operationOf({ path: subPath, ...rest }));
    return patch.length > 0 ? { fieldPatch: [{ path, format, patch }] } : undefined;
  });
  const maySelect = (...kinds: string[]) =>
    selectors.some(({ kind }) => kind === undefined || kinds.includes(kind));
  for (const list of ["commandOverrider", "argsOverrider"] as const) {
    if (overriders[list].length > 0 && maySelect("Job", "CronJob"))
      field.at(list).note("reaches Jobs and CronJobs too, which Karmada may pass over.");
  }
  for (const list of ["plaintext", "fieldOverrider"] as const) {
    if (overriders[list].length > 0 && selectors.some(({ kind }) => kind === "Secret")) {
      field
        .at(list)
        .gap(
          "no override may patch a Secret",
          "Make one Secret for each member, and override the name that the pod uses.",
        );
    }
  }
  return [
    ...images,
    ...overriders.commandOverrider.map((words) => ({ command: wordsOf(words) })),
    ...overriders.argsOverrider.map((words) => ({ args: wordsOf(words) })),
    ...overriders.labelsOverrider.map((keys) => ({ labels: keysOf(keys) })),
    ...overriders.annotationsOverrider.map((keys) => ({ annotations: keysOf(keys) })),
    ...inStrings,
    jsonPatchOf(overriders.plaintext.map(operationOf), source, field.at("plaintext")),
  ];
}

function partsOf({ component, operator, value }: z.infer<typeof Image>, field: Field): Edit["image"] {
  if (operator === "add") {
    const reason = "appends to a part of the image, and Skerry replaces parts";
    return field.at("operator").gap(reason, "Use replace, with the whole new value.");
  }
  const text = operator === "remove" ? "" : value;
  if (component === "Registry") return { registry: text };
  // Karmada's Tag is a tag or a digest, and setting one removes the other.
  if (component === "Tag") return text.includes(":") ? { tag: "", digest: text } : { tag: text };
  if (text) return { repository: text };
  return field.at("operator").gap("an image needs a repository", "Use replace, with the new one.");
}

const wordsOf = ({ containerName, operator, value }: z.infer<typeof Words>): Edit["args"] => ({
  [operator === "add" ? "append" : "remove"]: value,
  containers: [containerName],
});

const keysOf = ({ operator, value }: z.infer<typeof Keys>): Edit["labels"] =>
  operator === "remove"
    ? { remove: Object.keys(value) }
    : { set: value, onlyExisting: operator === "replace" || undefined };
