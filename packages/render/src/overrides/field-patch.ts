/**
 * Patches YAML or JSON that is held in a string. The patch is applied to the document's value, which
 * settles what is right, and then to its syntax tree, which keeps comments, order and the spelling of
 * numbers. A text is returned only if it reads back as that value.
 */
import type { OverrideRule, PatchOperation } from "@skerry/api";
import { type Manifest, messageOf, sameJson } from "@skerry/kube";
import { patched } from "./json-patch.ts";
import { keysOf, resolve } from "./pointer.ts";
import { MIB } from "./size.ts";
import { patchTree } from "./text/edit.ts";
import { printJson, printYaml } from "./text/print.ts";
import { expand, parseTree, valueOf } from "./text/read.ts";

type FieldPatch = NonNullable<OverrideRule["fieldPatch"]>[number];

export function patchField(manifest: Manifest, { path, format, patch }: FieldPatch): unknown {
  const text = resolve(manifest, keysOf(path));
  if (typeof text !== "string") throw new Error(`${path} is not a string; use jsonPatch`);
  try {
    const isJson = format ? format === "JSON" : /^\s*[[{]/.test(text);
    return patched(manifest, [{ op: "replace", path, value: patchText(text, isJson, patch) }]);
  } catch (error) {
    throw new Error(`in ${path}: ${messageOf(error)}`, { cause: error });
  }
}

function patchText(text: string, isJson: boolean, patch: readonly PatchOperation[]): string {
  checkLength(text);
  if (isJson) checkJson(text);
  const document = parseTree(text);
  const expanded = expand(document.contents);
  const before = valueOf(expanded);
  const after = patched(before, patch);
  if (sameJson(before, after)) return text;

  function write(tree: unknown): string {
    document.contents = patchTree(tree, patch);
    const result = isJson ? printJson(document.contents, text) : printYaml(document, text);
    checkLength(result);
    if (sameJson(valueOf(expand(parseTree(result).contents)), after)) return result;
    throw new Error("the result cannot be written faithfully; replace the whole field with jsonPatch");
  }
  try {
    return write(document.contents);
  } catch {
    // An edit at an anchor, an alias or a merged key is right only once the aliases are written out.
    return write(expanded);
  }
}

function checkLength(text: string): void {
  if (Buffer.byteLength(text) > MIB) throw new Error("the text may be at most 1 MiB, before and after");
}

function checkJson(text: string): void {
  try {
    JSON.parse(text);
  } catch (error) {
    throw new Error(`it is not JSON (${messageOf(error)}); if it is YAML, set format: YAML`, {
      cause: error,
    });
  }
}
