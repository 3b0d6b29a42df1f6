import { keyOf } from "@skerry/kube";
import fc from "fast-check";
import { expect, test } from "vitest";
import { columnsOf, HEALTHS, namespacesOf, select, sorted } from "./selection.ts";

function rowOf({ kind = "Deployment", namespace, name, ...rest }) {
  const resource = { apiVersion: "apps/v1", kind, namespace, name };
  return { key: keyOf(resource), resource, runsPods: true, health: "Healthy", members: [], ...rest };
}

const rows = fc.uniqueArray(
  fc
    .record({
      kind: fc.constantFrom("Deployment", "StatefulSet"),
      namespace: fc.constantFrom(undefined, "shop", "shop-2"),
      name: fc.constantFrom("web", "web-2", "db"),
      health: fc.constantFrom(...HEALTHS),
      runsPods: fc.boolean(),
    })
    .map(rowOf),
  { selector: ({ key }) => key },
);
const filters = fc.record({
  search: fc.constantFrom("", "web", "SHOP db"),
  namespace: fc.constantFrom("", "shop"),
  health: fc.constantFrom("", ...HEALTHS),
  all: fc.boolean(),
});
const ANY = { search: "", namespace: "", health: "", all: false };

test("each count is the number of rows that its choice gives", () => {
  fc.assert(
    fc.property(rows, filters, (all, filter) => {
      const { counts, podless } = select(all, filter);
      const found = (choice) => select(all, { ...filter, ...choice }).rows.length;
      for (const health of HEALTHS) expect(counts[health]).toBe(found({ health }));
      expect(podless).toBe(found({ all: true }) - found({ all: false }));
    }),
    { seed: 1 },
  );
});

const FLEET = [
  rowOf({ name: "reader", kind: "ClusterRole", runsPods: false }),
  rowOf({ namespace: "shop", name: "db", kind: "StatefulSet", health: "Degraded" }),
  rowOf({ namespace: "shop", name: "web" }),
  rowOf({ namespace: "shop-2", name: "api" }),
];

test.each([
  [{}, "db web api"],
  [{ all: true }, "reader db web api"],
  [{ namespace: "shop" }, "db web"],
  [{ health: "Degraded" }, "db"],
  [{ search: " WEB  deploy " }, "web"],
  [{ search: ".*" }, ""],
])("the filter %j gives %j", (filter, names) => {
  const { rows: found } = select(FLEET, { ...ANY, ...filter });
  expect(found.map(({ resource }) => resource.name).join(" ")).toBe(names);
});

test("rows are ordered by namespace and name, in whatever order they came", () => {
  expect(sorted(FLEET.toReversed())).toEqual(FLEET);
  fc.assert(
    fc.property(rows, (all) => {
      expect(sorted(all.toReversed())).toEqual(sorted(all));
    }),
    { seed: 1 },
  );
});

test("the columns are the members and whatever else holds a copy, with numbers in order", () => {
  const held = rowOf({ name: "web", members: [{ name: "m-10" }, { name: "gone" }] });
  expect(columnsOf([{ name: "m-10" }, { name: "m-2" }], [held])).toEqual(["gone", "m-2", "m-10"]);
});

test("each namespace is offered once", () => {
  expect(namespacesOf(FLEET.toReversed())).toEqual(["shop", "shop-2"]);
});
