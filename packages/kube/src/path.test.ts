import fc from "fast-check";
import { expect, test } from "vitest";
import { valueAt } from "./json.ts";
import { FIELD_PATH, LIST_PATH, mapAt, parsePath, valuesAt, withValueAt } from "./path.ts";

test("a path has plain keys, quoted keys and lists", () => {
  const path = '.spec.ports[*]["a.b/c"].x';
  expect(parsePath(path)).toEqual(["spec", "ports", "*", "a.b/c", "x"]);
  expect([LIST_PATH.test(path), FIELD_PATH.test(path)]).toEqual([true, false]);
  expect(["spec", ".spec.", ".a[0]", "[*]", ""].filter((text) => LIST_PATH.test(text))).toEqual([]);
  expect(valuesAt({ a: [{ b: 1 }, {}, 7, { b: null }, { b: 2 }] }, parsePath(".a[*].b"))).toEqual([1, 2]);
});

test("what is set can be read, and the original stays as it was", () => {
  const keys = fc.array(fc.constantFrom("a", "b", "__proto__", "constructor"), {
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(fc.object({ key: fc.constantFrom("a", "b") }), keys, (document, path) => {
      const before = JSON.stringify(document);
      expect(valueAt(withValueAt(document, path, 7), ...path)).toBe(7);
      expect(JSON.stringify(document)).toBe(before);
      expect({}.a).toBeUndefined();
    }),
    { seed: 1 },
  );
});

test("items are paired by name, or else by place", () => {
  const take = (ours, theirs) =>
    mapAt({ l: ours }, parsePath(".l[*].v"), (_, other) => other, { l: theirs }).l;
  const named = (name, v) => ({ name, v });
  expect(take([named("a", 1), named("b", 1), named("new", 1)], [named("b", 2), named("a")])).toEqual([
    { name: "a" },
    named("b", 2),
    named("new", 1),
  ]);
  expect(take([{ v: 1 }, { v: 1 }], [{ v: 2 }])).toEqual([{ v: 2 }, { v: 1 }]);
});
