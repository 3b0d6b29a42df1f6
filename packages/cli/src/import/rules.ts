/** The peers list operations, which run one by one. Skerry's rule has each overrider once, in a fixed order. */
import { OverrideRule, type PatchOperation, type ResourceSelector, selects } from "@skerry/api";
import { listAt, valueAt } from "@skerry/kube";
import { escapeVariables, isPower } from "@skerry/render";
import type { Source } from "./draft.ts";
import type { Field } from "./findings.ts";
import type { Members } from "./members.ts";

/** A rule with a single overrider. */
export type Edit = Omit<OverrideRule, keyof Members>;

const ORDER = Object.keys(OverrideRule.shape);

/** Puts edits into as few rules as run them in the given order. Neither peer has variables, so text stays text. */
export function rulesOf(members: Members, edits: readonly (Edit | undefined)[]): OverrideRule[] {
  const rules: OverrideRule[] = [];
  let last = Infinity;
  for (const edit of edits) {
    if (!edit) continue;
    const place = ORDER.findIndex((overrider) => overrider in edit);
    rules.push({ ...(place > last ? rules.pop() : members), ...escapeVariables(edit) });
    last = place;
  }
  return rules;
}

export const operationOf = ({
  operator: op,
  path,
  value,
}: {
  operator: PatchOperation["op"];
  path: string;
  value?: unknown;
}): PatchOperation => (op === "remove" ? { op, path } : { op, path, value });

const FIXED = /^\/(apiVersion|kind|status|metadata(?!\/(labels|annotations)(\/|$)))(\/|$)/;

export function jsonPatchOf(
  operations: readonly PatchOperation[],
  source: Source,
  field: Field,
): Edit | undefined {
  const jsonPatch = operations.filter(({ op, path, value }, index) => {
    if (op !== "test" && FIXED.test(path)) {
      const instead = "Put the value into the object itself, or make one object for each member.";
      return field.at(index, "path").gap(`no override may change ${path}`, instead);
    }
    if (op !== "remove" && value === undefined) {
      return field.at(index, "value").gap("is missing or null", "Give a value, or remove the path instead.");
    }
    const power = path.split("/").find(isPower);
    if (power && op !== "test" && !source.isClusterScoped) {
      // It stays in, so that the object is held back rather than sent without it.
      field
        .at(index, "path")
        .gap(`a namespaced policy may not change ${power}`, "Make it a ClusterOverridePolicy.");
    }
    return true;
  });
  return jsonPatch.length > 0 ? { jsonPatch } : undefined;
}

const IMAGE_PATH = /^\/(.+\/(?:containers|initContainers))\/(\d+)\/image$/;

/** The peers can point to an image by its index, and Skerry goes by name. The workloads tell which that is. */
export function containerAt(
  path: string,
  selectors: readonly ResourceSelector[],
  { objects, namespace }: Source,
  field: Field,
): string[] | undefined {
  const [, list, index] = IMAGE_PATH.exec(path) ?? [];
  if (!list) return field.gap("is not a container's image", "Replace the whole value with a jsonPatch.");

  const names = new Set(
    objects
      .filter(({ metadata }) => !namespace || (metadata.namespace ?? namespace) === namespace)
      .filter((object) => selectors.some((selector) => selects(selector, object)))
      .map((object) => valueAt(listAt(object, ...list.split("/"))[Number(index)], "name")),
  );
  const [name] = names;
  if (names.size === 1 && typeof name === "string") {
    field.note(`became the container ${name}, as in the workloads among the files.`);
    return [name];
  }
  return field.gap(
    "Skerry chooses containers by name, and the files do not tell which this is",
    "Add the workloads to the files, or write a rule with image.containers.",
  );
}
