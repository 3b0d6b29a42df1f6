import fc from "fast-check";
import { expect, test } from "vitest";
import { abridged, diffOf } from "./diff.ts";

const of = (kind, content) => ({ apiVersion: "v1", kind, metadata: { name: "a" }, ...content });
const changed = (diff) => diff.split("\n").filter((line) => /^[-+]/.test(line));

test("the order of keys is no difference", () => {
  expect(
    diffOf(of("ConfigMap", { data: { a: "1", b: "2" } }), of("ConfigMap", { data: { b: "2", a: "1" } })),
  ).toBeUndefined();
});

test("a Secret shows which keys change", () => {
  const diff = diffOf(
    of("Secret", { data: { a: "YQ==", b: "Yg==" } }),
    of("Secret", { data: { a: "YQ==", b: "Yw==" } }),
  );
  expect(changed(diff)).toEqual(["-  b: (hidden)", "+  b: (hidden, new)"]);
});

test("no value of a Secret is ever shown", () => {
  const values = fc.dictionary(fc.constantFrom("a", "b", "c"), fc.stringMatching(/^SECRET[a-z]{2}$/));
  const secret = fc
    .record(
      { data: values, stringData: values, metadata: fc.record({ annotations: values }) },
      { requiredKeys: [] },
    )
    .map((content) => of("Secret", content));
  fc.assert(
    fc.property(secret, secret, (before, after) => {
      expect(diffOf(before, after) ?? "").not.toContain("SECRET");
    }),
    { seed: 1 },
  );
});

test("a huge change is summed up, and a long one cut short", () => {
  const file = (word, length) =>
    of("ConfigMap", { data: { file: Array.from({ length }, (_, n) => word + n).join("\n") } });
  expect(diffOf(file("a", 1500), file("b", 1500))).toBe("@@ more than 2000 lines differ @@");
  expect(abridged(diffOf(file("a", 100), file("b", 100)), "").at(-1)).toMatch(/and 147 more lines/);
});
