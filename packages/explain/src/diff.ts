import { isSecret } from "@skerry/api";
import { countOf, isRecord, type Manifest, sameJson, valueAt, withValueAt, yamlOf } from "@skerry/kube";
import { structuredPatch } from "diff";

/** The search for a shortest diff takes time by the square of this. */
const MAX_EDITS = 2000;
/** What is printed for people. `-o` has the whole. */
const MAX_LINES = 60;
const MAX_WIDTH = 200;

/** The hunks of a unified diff between two manifests as YAML. Undefined if they are the same. */
export function diffOf(before: Manifest, after: Manifest): string | undefined {
  if (before === after || sameJson(before, after)) return undefined;
  const [from, to] = isSecret(after) ? [hidden(before, before), hidden(after, before)] : [before, after];
  const patch = structuredPatch(
    "",
    "",
    yamlOf(from, { sorted: true }),
    yamlOf(to, { sorted: true }),
    "",
    "",
    {
      context: 3,
      maxEditLength: MAX_EDITS,
    },
  );
  if (!patch) return `@@ more than ${MAX_EDITS} lines differ @@`;
  return patch.hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ])
    .join("\n");
}

export function abridged(diff: string, indent: string): string[] {
  const lines = diff.split("\n");
  const rest = lines.length - MAX_LINES;
  return [
    ...lines
      .slice(0, MAX_LINES)
      .map((line) => (line.length > MAX_WIDTH ? `${line.slice(0, MAX_WIDTH)}…` : line)),
    ...(rest > 0 ? [`… and ${countOf(rest, "more line")}, which -o yaml shows`] : []),
  ].map((line) => indent + line);
}

/** Shows which keys of a Secret differ from those of `base`, and no value. Tools copy its data into annotations. */
function hidden(secret: Manifest, base: Manifest): Manifest {
  const mask = (masked: Manifest, path: string[]) => {
    const values = valueAt(secret, ...path);
    if (!isRecord(values)) return masked;
    const maskOf = (key: string) =>
      values[key] === valueAt(base, ...path, key) ? "(hidden)" : "(hidden, new)";
    return withValueAt(
      masked,
      path,
      Object.fromEntries(Object.keys(values).map((key) => [key, maskOf(key)])),
    );
  };
  return [["data"], ["stringData"], ["metadata", "annotations"]].reduce(mask, secret);
}
