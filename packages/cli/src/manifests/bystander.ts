import { basename, dirname } from "node:path";
import { UserError } from "@skerry/kube";
import type { File } from "./files.ts";
import { childOf, isFields, isList, type Tree } from "./tree.ts";

const KUSTOMIZATION = /^kustomization\.(ya?ml|json)$/i;
const HELM_FILE = /^(Chart|values([-.].+)?)\.(ya?ml|json)$/;
const MANIFEST_FIELD = /^(apiVersion|kind|metadata|spec)$/i;
const CHANGES_NOTHING = new Set(["apiVersion", "kind", "metadata", "resources"]);

/**
 * Whether a file only shares a folder with manifests. One trace of a manifest anywhere in it is enough to
 * have it read, so that a forgotten `kind` or a stray `---` is reported and not skipped.
 *
 * A kustomization that would change its objects is refused: without it, they are not what would be applied.
 */
export function isBystander({ name, found }: File, documents: readonly Tree[]): boolean {
  if (KUSTOMIZATION.test(basename(name))) {
    if (found && documents.flatMap(keysOf).every((key) => CHANGES_NOTHING.has(key))) return true;
    throw new UserError(
      `${name}:1: a kustomization has to be built first`,
      `Run: kubectl kustomize ${dirname(name)} | skerry plan -f -`,
    );
  }
  if (!found) return false;
  if (HELM_FILE.test(basename(name))) {
    return !documents.some((tree) => childOf(tree, "kind") && childOf(tree, "metadata"));
  }
  return documents.every(isOtherData);
}

function isOtherData(tree: Tree): boolean {
  if (isList(tree.value)) return !tree.value.flatMap(keysOf).some((key) => MANIFEST_FIELD.test(key));
  if (isFields(tree.value)) return !keysOf(tree).some((key) => MANIFEST_FIELD.test(key));
  return tree.value === null;
}

const keysOf = ({ value }: Tree): string[] => (isFields(value) ? [...value.keys()] : []);
