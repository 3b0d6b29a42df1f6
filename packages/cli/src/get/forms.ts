/** What `get` asks a server for: whole objects, or the rows that it lays out for kubectl. */
import { type Form, itemsOf, Manifest, valueAt } from "@skerry/kube";
import * as z from "zod";

/** Cells by their columns' headings, in order. A heading that comes again has a space added. */
export type Cells = ReadonlyMap<string, string>;

export interface Item {
  /** Some kinds, such as PodMetrics, have no uid or version. */
  readonly metadata: Pick<Manifest["metadata"], "name" | "namespace" | "uid" | "resourceVersion">;
  readonly cells: Cells;
  readonly object?: Manifest;
}

const Column = z.object({ name: z.string(), priority: z.number().default(0) });
const Table = z.object({
  columnDefinitions: z.array(Column).nullish(),
  rows: z
    .array(z.object({ cells: z.array(z.unknown()), object: Manifest.pick({ metadata: true }) }))
    .nullish(),
});

function whole(found: unknown): Item {
  const object = Manifest.parse(found);
  return { metadata: object.metadata, object, cells: new Map([["NAME", object.metadata.name]]) };
}

export const WHOLE: Form<Item> = {
  ofPage: (page, kind) => itemsOf(page, kind).map(whole),
  ofChange: (change) => [whole(change)],
};

/** One for each server: a watch names its columns only once. An API that has no tables gives only names. */
export function rowForm({ wide }: { readonly wide: boolean }): Form<Item> {
  let columns: z.infer<typeof Column>[] = [];
  const isTable = (answer: unknown) =>
    valueAt(answer, "apiVersion") === "meta.k8s.io/v1" && valueAt(answer, "kind") === "Table";
  const rowsOf = (answer: unknown): Item[] => {
    const { columnDefinitions, rows } = Table.parse(answer);
    if (columnDefinitions?.length) columns = columnDefinitions;
    return (rows ?? []).map(
      ({
        object: {
          metadata: { name, namespace, uid, resourceVersion },
        },
        cells: values,
      }) => {
        const cells = new Map<string, string>();
        for (const [index, column] of columns.entries()) {
          if (wide || column.priority === 0) addCell(cells, column.name.toUpperCase(), textOf(values[index]));
        }
        return { metadata: { name, namespace, uid, resourceVersion }, cells };
      },
    );
  };
  return {
    accept: "application/json;as=Table;v=v1;g=meta.k8s.io,application/json",
    ofPage: (page, kind) => (isTable(page) ? rowsOf(page) : WHOLE.ofPage(page, kind)),
    ofChange: (change) => (isTable(change) ? rowsOf(change) : WHOLE.ofChange(change)),
  };
}

export function addCell(cells: Map<string, string>, heading: string, text: string): void {
  if (cells.has(heading)) addCell(cells, `${heading} `, text);
  else cells.set(heading, text);
}

const textOf = (cell: unknown) =>
  typeof cell === "string" ? cell : cell === null || cell === undefined ? "" : JSON.stringify(cell);
