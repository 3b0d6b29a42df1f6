import { isRecord, Manifest, UserError } from "@skerry/kube";
import { fieldError, type Located, parseAt, type Path } from "./field-error.ts";
import { RENDER_FIRST } from "./syntax.ts";
import { childOf, isList, jsonOf, lineOf, type Tree } from "./tree.ts";

const WHAT_IT_NEEDS = "Each object needs an apiVersion, a kind and a metadata.name, as for kubectl apply.";

export interface Document extends Located {
  readonly manifest: Manifest;
}

/** The objects that a document stands for: none if it is empty, its items if it is a list, or else itself. */
export function objectsIn(file: string, tree: Tree, implied: object = {}): Document[] {
  if (tree.value === null) return [];
  const place = { where: (path: Path = []) => `${file}:${lineOf(tree, path)}` };
  const kind = childOf(tree, "kind")?.value;
  const items = childOf(tree, "items")?.value;

  // A custom kind may end in List too, but then it has no items.
  if (typeof kind === "string" && kind.endsWith("List") && items !== undefined) {
    if (items === null) return [];
    if (!isList(items)) throw fieldError(place, ["items"], "must be a list", "Start each item with a dash.");
    const apiVersion = childOf(tree, "apiVersion")?.value;
    const itemKind = kind === "List" ? {} : { apiVersion, kind: kind.slice(0, -"List".length) };
    return items.flatMap((item) => objectsIn(file, item, itemKind));
  }
  return [objectOf(place, tree, implied)];
}

function objectOf(place: Located, tree: Tree, implied: object): Document {
  const json = jsonOf(tree);
  if (!isRecord(json)) {
    throw Array.isArray(json)
      ? new UserError(`${place.where()}: expected an object, found a list`, "Put --- between objects.")
      : new UserError(`${place.where()}: expected an object, found a ${typeof json}`, WHAT_IT_NEEDS);
  }
  const manifest = parseAt(place, { metadata: {}, ...implied, ...json }, Manifest, WHAT_IT_NEEDS);
  checkIdentity(place, manifest);
  return { ...place, manifest };
}

function checkIdentity(place: Located, { apiVersion, kind, metadata }: Manifest): void {
  const required: [Path, string][] = [
    [["apiVersion"], apiVersion],
    [["kind"], kind],
    [["metadata", "name"], metadata.name],
  ];
  const empty = required.find(([, text]) => text === "");
  if (empty) throw fieldError(place, empty[0], "is empty", WHAT_IT_NEEDS);

  // A template whose actions are all quoted is good YAML. Braces are legal in none of these fields.
  const labels = Object.entries(metadata.labels ?? {});
  const identity: [Path, string][] = [
    ...required,
    [["metadata", "namespace"], metadata.namespace ?? ""],
    ...labels.map(([key, text]): [Path, string] => [["metadata", "labels", key], text]),
  ];
  const template = identity.find(([, text]) => text.includes("{{"));
  if (template)
    throw fieldError(place, template[0], "is a template that has not been rendered", RENDER_FIRST);
}
