import * as z from "zod";
import { type Draft, draftOf, type OverrideSpec, type Source, specOf } from "../draft.ts";
import type { Field } from "../findings.ts";
import { containerAt, type Edit, jsonPatchOf, operationOf, rulesOf } from "../rules.ts";
import { listOf, StringMap, Strings, Text } from "../shared-schemas.ts";
import { Choice, membersIn, overrideSelector } from "./selectors.ts";

const operator = z.enum(["addIfAbsent", "overwrite", "delete"]).default("overwrite");
const PARTS = { Registry: "registry", Repository: "repository", Tag: "tag", Digest: "digest" } as const;

const Image = z.object({
  containerNames: Strings,
  imagePath: Text,
  operations: z.array(
    z.object({
      imageComponent: z.enum(["Registry", "Repository", "Tag", "Digest"]),
      operator,
      value: z.string().default(""),
    }),
  ),
});
const Words = z.object({
  containerName: z.string(),
  operator: z.enum(["append", "overwrite", "delete"]).default("overwrite"),
  value: Strings,
});
const Variable = z.object({
  name: z.string(),
  value: z.string().default(""),
  valueFrom: z.record(z.string(), z.unknown()).optional(),
});
const Env = z.object({ containerName: z.string(), operator, value: listOf(Variable) });
const Keys = z.object({ operator, value: StringMap });
/** It has no field for the source of a move or a copy. */
const Patch = z.object({
  operator: z.enum(["add", "remove", "replace", "test"]).default("replace"),
  path: z.string(),
  value: z.unknown().optional(),
});

const Overriders = z.object({
  image: listOf(Image),
  command: listOf(Words),
  args: listOf(Words),
  envs: listOf(Env),
  annotations: listOf(Keys),
  labels: listOf(Keys),
  jsonpatch: listOf(Patch),
});

const Rule = z.object({
  targetClusters: Choice.extend({ clusters: Strings }).prefault({}),
  overriders: Overriders.prefault({}),
});
const Spec = z.object({ overrideRules: listOf(Rule) });

export function kubeAdmiralOverrides(source: Source): Draft<OverrideSpec>[] {
  const rules = specOf(source, Spec).overrideRules.flatMap(({ targetClusters, overriders }, index) => {
    const field = source.root.at("spec", "overrideRules", index);
    const members = membersIn(targetClusters.clusters, targetClusters, field.at("targetClusters"));
    const edits = editsOf(overriders, source, field.at("overriders"));
    return members ? rulesOf(members, edits) : [];
  });
  return [draftOf(source, { resourceSelectors: [overrideSelector(source)], rules })];
}

/** In KubeAdmiral's order, but for labels and annotations, which cannot affect each other. */
function editsOf(overriders: z.infer<typeof Overriders>, source: Source, field: Field): (Edit | undefined)[] {
  return [
    ...overriders.image.map((image, index) => imageOf(image, source, field.at("image", index))),
    ...overriders.command.map((words) => ({ command: wordsOf(words) })),
    ...overriders.args.map((words) => ({ args: wordsOf(words) })),
    ...overriders.envs.flatMap(envOf),
    ...overriders.labels.map((keys) => ({ labels: keysOf(keys) })),
    ...overriders.annotations.map((keys) => ({ annotations: keysOf(keys) })),
    jsonPatchOf(overriders.jsonpatch.map(operationOf), source, field.at("jsonpatch")),
  ];
}

function imageOf(given: z.infer<typeof Image>, source: Source, field: Field): Edit | undefined {
  const image: NonNullable<Edit["image"]> = {};
  for (const { imageComponent, operator, value } of given.operations) {
    image[PARTS[imageComponent]] = operator === "delete" ? "" : value;
  }
  if (given.operations.some(({ operator }) => operator === "addIfAbsent"))
    field.at("operations").note("addIfAbsent also replaces a part that is there, where KubeAdmiral failed.");
  if (image.tag && image.digest === undefined)
    field.at("operations").note("a new tag removes an image's digest, which KubeAdmiral kept.");
  if (image.repository === "")
    return field.at("operations").gap("an image needs a repository", "Give a new one.");
  if (given.imagePath) {
    const containers = containerAt(
      given.imagePath,
      [overrideSelector(source)],
      source,
      field.at("imagePath"),
    );
    return containers && { image: { ...image, containers } };
  }
  return { image: given.containerNames.length > 0 ? { ...image, containers: given.containerNames } : image };
}

const wordsOf = ({ containerName, operator, value }: z.infer<typeof Words>): Edit["args"] => ({
  [{ append: "append", overwrite: "set", delete: "remove" }[operator]]: value,
  containers: [containerName],
});

const keysOf = ({ operator, value }: z.infer<typeof Keys>): Edit["labels"] =>
  operator === "delete"
    ? { remove: Object.keys(value) }
    : { set: value, onlyExisting: operator === "overwrite" || undefined };

/**
 * KubeAdmiral adds variables as they are listed, and Skerry by name, sources first. Another order would restart
 * the pods and could break a `$(NAME)`, so a new edit starts wherever the two disagree.
 */
function envOf({ containerName, operator, value: variables }: z.infer<typeof Env>): Edit[] {
  const containers = [containerName];
  if (operator === "delete") return [{ env: { remove: variables.map(({ name }) => name), containers } }];

  const edits: NonNullable<Edit["env"]>[] = [];
  let last: string | undefined;
  for (const { name, value, valueFrom } of variables) {
    const place = `${valueFrom ? 0 : 1}${name}`;
    const edit = (last !== undefined && place > last && edits.pop()) || {};
    if (valueFrom) edit.valueFrom = { ...edit.valueFrom, [name]: valueFrom };
    else edit.set = { ...edit.set, [name]: value };
    edits.push(edit);
    last = place;
  }
  return edits.map((edit) => ({
    env: { ...edit, onlyExisting: operator === "overwrite" || undefined, containers },
  }));
}
