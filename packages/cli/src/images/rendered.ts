import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { isRecord, listAt, messageOf, UserError, valueAt } from "@skerry/kube";
import { findProgram } from "@skerry/lab";
import { parseAllDocuments } from "yaml";

/** In the bundle this is one of `dist/chunks`. */
const CHART = join(import.meta.dirname, "..", "..", "infra", "charts", "skerry");

/** The images that Helm renders with these values. The member's chart runs only Skerry's own, which is among them. */
export async function renderedImages(valueFiles: readonly string[], signal: AbortSignal): Promise<string[]> {
  const helm = await findProgram("helm", { signal, report: (progress) => console.error(progress) });
  // Helm reads the flag as comma-separated values.
  const values = valueFiles.map((file) => `--values="${file.replaceAll('"', '""')}"`);
  const rendering = promisify(execFile)(helm, ["template", CHART, ...values], { signal, maxBuffer: 2 ** 26 });
  // Or `-f -` would wait for ever.
  rendering.child.stdin?.end();
  const { stdout } = await rendering.catch((error: unknown) => {
    signal.throwIfAborted();
    const cause = messageOf(valueAt(error, "stderr") || error).replace(/^Error: /, "");
    throw new UserError(`Helm cannot render the chart: ${cause}`, "Mend the values.");
  });
  return [...new Set(imagesIn(parseAllDocuments(stdout).map((document): unknown => document.toJS())))].sort();
}

function imagesIn(node: unknown): string[] {
  if (Array.isArray(node)) return node.flatMap(imagesIn);
  if (!isRecord(node)) return [];
  const containers = [...listAt(node, "containers"), ...listAt(node, "initContainers")];
  return [
    ...containers.map((container) => String(valueAt(container, "image"))),
    ...imagesIn(Object.values(node)),
  ];
}
