/**
 * A backup as text, an object at a time. A string is written as JSON unless it is a plain word, so it
 * reads back the same in every dialect of YAML. Libraries quote by one dialect's rules, and kubectl's
 * is a mixture: to it `on`, `0o14` and `1_0` are not strings.
 */
import { isRecord, type Manifest, stringifyJson } from "@skerry/kube";
import type { Format } from "../output.ts";

const PLAIN_WORD = /^(?!(?:y|n|yes|no|on|off|true|false|null|e\d+|e-\d+)$)[a-z][\w./-]*$/i;
/** YAML looks no further than this for the colon after a key, unless the key is announced. */
const MAX_IMPLICIT_KEY_BYTES = 1000;

/** kubectl sends these unescaped, and the server reads an apply as YAML, which refuses or folds them. */
const LOST_IN_SERVER_SIDE_APPLY = /[\u007f-\u009f\ufeff\ufffe\uffff]/;

export const needsPlainApply = (manifest: Manifest): boolean =>
  LOST_IN_SERVER_SIDE_APPLY.test(JSON.stringify(manifest));

export function* textOf(manifests: readonly Manifest[], format: Format): Generator<string> {
  if (format === "yaml") {
    for (const manifest of manifests) yield `---\n${yamlOf(manifest, "")}\n`;
    return;
  }
  yield '{"apiVersion":"v1","kind":"List","items":[';
  for (const [index, manifest] of manifests.entries())
    yield `${index ? "," : ""}\n${stringifyJson(manifest)}`;
  yield "\n]}\n";
}

/** Its first line is not indented, since it may follow a dash. */
function yamlOf(value: unknown, indent: string): string {
  if (!isBlock(value))
    return typeof value === "string" && PLAIN_WORD.test(value) ? value : stringifyJson(value);
  const inner = `${indent}  `;
  if (Array.isArray(value)) return value.map((item) => `- ${yamlOf(item, inner)}`).join(`\n${indent}`);

  return definedIn(value)
    .map(([name, child]) => {
      const word = yamlOf(name, "");
      const key = Buffer.byteLength(word) > MAX_IMPLICIT_KEY_BYTES ? `? ${word}\n${indent}` : word;
      return `${key}:${isBlock(child) ? `\n${inner}` : " "}${yamlOf(child, inner)}`;
    })
    .join(`\n${indent}`);
}

const definedIn = (record: object) => Object.entries(record).filter(([, value]) => value !== undefined);

function isBlock(value: unknown): value is object {
  if (Array.isArray(value)) return value.length > 0;
  if (!isRecord(value)) return false;
  const { length } = definedIn(value);
  // A 64-bit integer is held as a record of one string, and written as a number.
  const mayBeInteger = length === 1 && Object.values(value).every((child) => typeof child === "string");
  return length > 0 && (!mayBeInteger || stringifyJson(value).startsWith("{"));
}
