import fc from "fast-check";
import { expect, test } from "vitest";
import { Changes } from "./changes.ts";
import { merge } from "./feeds.ts";
import { rowForm } from "./forms.ts";
import { tableLayout } from "./layout.ts";

const POD = { apiVersion: "v1", kind: "Pod", namespaced: true };
const item = (name, resourceVersion = "1", uid = name) => ({ metadata: { name, uid, resourceVersion } });
const entry = (member, cells, type = "ADDED") => ({
  type,
  member,
  resource: POD,
  item: { ...item("a"), cells: new Map(Object.entries(cells)) },
});
const list = (items) => [
  { type: "listing" },
  ...items.map((object) => ({ type: "present", object })),
  { type: "listed" },
];
const newsOf = (changes, events) => events.flatMap((event) => changes.after(event) ?? []);

test("after an outage a watch tells only what differs, and half a list tells nothing", () => {
  const changes = new Changes();
  newsOf(changes, list(["same", "edited", "gone", "remade"].map((name) => item(name))));
  expect(
    newsOf(changes, [{ type: "listing" }, { type: "present", object: item("half") }, { type: "failed" }]),
  ).toEqual([]);
  const news = newsOf(
    changes,
    list([item("same"), item("edited", "2"), item("remade", "1", "other"), item("new")]),
  );
  expect(news.map((change) => `${change.type} ${change.item.metadata.name}`)).toEqual([
    "DELETED gone",
    "MODIFIED edited",
    "DELETED remade",
    "ADDED remade",
    "ADDED new",
  ]);
});

test("whoever applies the news has the last list", () => {
  const object = fc.tuple(
    fc.constantFrom("a", "b", "c"),
    fc.constantFrom("1", "2"),
    fc.constantFrom("x", "y"),
  );
  const lists = fc.array(fc.uniqueArray(object, { selector: ([name]) => name }));
  fc.assert(
    fc.property(lists, (all) => {
      const [changes, copy] = [new Changes(), new Map()];
      for (const items of all.map((objects) => objects.map((parts) => item(...parts)))) {
        for (const { type, item: changed } of newsOf(changes, list(items))) {
          expect(copy.delete(changed.metadata.name)).toBe(type !== "ADDED");
          if (type !== "DELETED") copy.set(changed.metadata.name, changed);
        }
        expect(copy).toEqual(new Map(items.map((found) => [found.metadata.name, found])));
      }
    }),
    { seed: 1 },
  );
});

test("later rows stay under their headings, which come again when a column has to move", () => {
  const layout = tableLayout({ watch: true, namespaces: false, members: ["eu", "us-central"] });
  const batches = [
    [entry("eu", { NAME: "web-1", AGE: "1s" })],
    [entry("us-central", { NAME: "a\nb", AGE: "20d" }, "MODIFIED")],
    [entry("eu", { NAME: "a-longer-one", READY: "1/1" }, "DELETED")],
  ];
  expect(batches.map(layout).join("")).toBe(`\
EVENT      CLUSTER      NAME    AGE
ADDED      eu           web-1   1s
MODIFIED   us-central   a b     20d

EVENT      CLUSTER      NAME           AGE      READY
DELETED    eu           a-longer-one   <none>   1/1
`);
});

test("a watch's rows go by the columns that were last named, and a repeated heading loses no cell", () => {
  const form = rowForm({ wide: false });
  const table = { apiVersion: "meta.k8s.io/v1", kind: "Table" };
  const columnDefinitions = [{ name: "Age" }, { name: "Node", priority: 1 }, { name: "Age" }];
  form.ofPage({ ...table, columnDefinitions, rows: null }, POD);
  const [{ cells }] = form.ofChange({
    ...table,
    columnDefinitions: null,
    rows: [{ cells: ["1s", "n", 2], object: item("a") }],
  });
  expect([...cells.values()]).toEqual(["1s", "2"]);
});

test("a member that is silent holds back nobody's rows, and has its own shown when it answers", async () => {
  let answer;
  const silence = new Promise((resolve) => (answer = resolve));
  async function* feed(name, wait) {
    await wait;
    yield [name];
  }
  const shown = [];
  const show = async (entries) => {
    if (entries.length > 0) shown.push(entries);
    answer();
  };
  await merge([feed("a"), feed("b", silence), feed("c")], 1, show, new AbortController().signal);
  expect(shown).toEqual([["a", "c"], ["b"]]);
});
