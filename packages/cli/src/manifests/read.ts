import { UserError } from "@skerry/kube";
import { isBystander } from "./bystander.ts";
import { readBytes } from "./bytes.ts";
import { compose } from "./compose.ts";
import { decode } from "./decode.ts";
import { type File, listFiles } from "./files.ts";
import { type Budget, fullBudget, MAX_DOCUMENTS, PASS_LESS } from "./limits.ts";
import { type Document, objectsIn } from "./objects.ts";
import { split } from "./split.ts";

export type { Document };

/** The objects in files, folders and pipes, in order, as kubectl would read them. `-` is standard input. */
export async function readManifests(paths: readonly string[], signal: AbortSignal): Promise<Document[]> {
  const budget = fullBudget();
  const files = await listFiles(paths, signal);

  // All is read before any is parsed, so that too much input is refused at once.
  const contents: { file: File; bytes: Buffer }[] = [];
  for (const file of files) contents.push({ file, bytes: await readBytes(file, budget, signal) });

  const documents = contents.flatMap(({ file, bytes }) => documentsOf(file, bytes, budget));
  if (documents.length === 0) {
    throw new UserError(
      `no objects in ${paths.map((path) => (path === "-" ? "<stdin>" : path)).join(", ")}`,
      "Check the path, or the output of the command that feeds it.",
    );
  }
  return documents;
}

export function documentsOf(file: File, bytes: Uint8Array, budget: Budget): Document[] {
  const trees = [];
  for (const piece of split(file.name, decode(file.name, bytes))) {
    if (--budget.documents < 0) {
      throw new UserError(
        `${file.name}:${piece.line}: the input has over ${MAX_DOCUMENTS} documents`,
        PASS_LESS,
      );
    }
    for (const tree of compose(piece, budget)) trees.push(tree);
  }
  return isBystander(file, trees) ? [] : trees.flatMap((tree) => objectsIn(file.name, tree));
}
