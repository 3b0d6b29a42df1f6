import { clusters, placements } from "@skerry/api";
import {
  type Collection,
  describe,
  type Kube,
  type KubeconfigChoice,
  UserError,
  without,
} from "@skerry/kube";
import { readHub } from "@skerry/runtime";
import * as z from "zod";
import { withHub } from "../hub.ts";
import { printDocument } from "../output.ts";
import { resourceNamed } from "../resource-names.ts";
import { formatTable } from "../table.ts";

export interface GetOptions extends KubeconfigChoice {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly selector?: string;
  readonly output?: "json" | "yaml" | "wide";
}

interface Query extends Collection {
  /** Whether the rows come from several namespaces. */
  readonly across: boolean;
}

const Table = z.object({
  columnDefinitions: z.array(z.object({ name: z.string(), priority: z.number() })),
  rows: z
    .array(
      z.object({
        cells: z.array(z.unknown()),
        object: z.object({ metadata: z.object({ namespace: z.string().optional() }) }),
      }),
    )
    .nullish(),
});

/** Shows objects of the hub. With no kind, it shows the members and every Placement. */
export function get(
  what: string | undefined,
  named: string | undefined,
  options: GetOptions,
  signal: AbortSignal,
) {
  return withHub(options, async (hub, ownNamespace) => {
    await readHub(hub, signal);
    const [word, name = named] = what?.split("/", 2) ?? [];
    const resources = word === undefined ? [clusters, placements] : [await resourceNamed(hub, word, signal)];
    const everywhere = options.allNamespaces || (word === undefined && !options.namespace);

    const queries = resources.map(({ apiVersion, kind, namespaced }): Query => ({
      apiVersion,
      kind,
      namespace: namespaced && !everywhere ? (options.namespace ?? ownNamespace) : undefined,
      across: namespaced && everywhere,
      labelSelector: options.selector,
      fieldSelector: name === undefined ? undefined : `metadata.name=${name.replaceAll(/[\\,=]/g, "\\$&")}`,
    }));
    const missing = ({ namespace, ...kind }: Query) =>
      new UserError(
        `there is no ${describe({ ...kind, namespace, name: name ?? "" })}`,
        `List them with \`skerry get ${word} --all-namespaces\`.`,
      );

    if (options.output === "json" || options.output === "yaml") {
      const items = (await Promise.all(queries.map((query) => hub.list(query, signal)))).flat();
      if (name !== undefined && queries[0] && items.length === 0) throw missing(queries[0]);
      const shown = items.map((item) => ({ ...item, metadata: without(item.metadata, "managedFields") }));
      const single = name !== undefined && shown.length === 1;
      return printDocument(
        single ? shown[0] : { apiVersion: "v1", kind: "List", items: shown },
        options.output,
      );
    }
    for (const [index, query] of queries.entries()) {
      const rows = await rowsOf(hub, query, options.output === "wide", signal);
      if (rows.length === 1 && name !== undefined) throw missing(query);
      if (index > 0) console.log();
      if (rows.length > 1) console.log(formatTable(rows));
      else console.error(`No ${query.kind} found${query.namespace ? ` in ${query.namespace}` : ""}.`);
    }
  });
}

/** The heading and the rows, as the API server lays them out for kubectl. */
async function rowsOf(hub: Kube, query: Query, wide: boolean, signal: AbortSignal): Promise<string[][]> {
  const { labelSelector, fieldSelector, across } = query;
  const call = {
    path: await hub.pathOf(query, signal),
    query: { labelSelector, fieldSelector },
    accept: "application/json;as=Table;v=v1;g=meta.k8s.io",
  };
  const { columnDefinitions: columns, rows } = Table.parse(await hub.transport.request(call, signal));
  const row = (namespace: string, cells: readonly unknown[]) => [
    ...(across ? [namespace] : []),
    ...cells
      .filter((_, index) => wide || columns[index]?.priority === 0)
      .map((cell) => (typeof cell === "string" ? cell : cell === null ? "" : JSON.stringify(cell))),
  ];
  return [
    row(
      "NAMESPACE",
      columns.map(({ name }) => name.toUpperCase()),
    ),
    ...(rows ?? []).map(({ object, cells }) => row(object.metadata.namespace ?? "", cells)),
  ];
}
