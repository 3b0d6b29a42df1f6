import fc from "fast-check";
import { expect, test } from "vitest";
import { digestOf, parseJson, stringifyJson, valueAt } from "./json.ts";

const seed = 1;

test("any 64-bit integer comes back digit for digit, also after a trip as plain JSON", () => {
  fc.assert(
    fc.property(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), (integer) => {
      const text = `{"n":${integer},"list":[${integer},1.5],"text":":${integer}"}`;
      expect(stringifyJson(JSON.parse(JSON.stringify(parseJson(text))))).toBe(text);
    }),
    { seed },
  );
});

test("text that looks like a held integer stays text", () => {
  const value = { note: '{"$int64":"9007199254740993"}' };
  expect(JSON.parse(stringifyJson(value))).toEqual(value);
});

test("any text survives, and is written without the characters that YAML misreads", () => {
  const tricky = fc.constantFrom("\u007f", "\u0085", "\u2028", "\ufffe");
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), tricky, (text, character) => {
      const json = stringifyJson([text + character]);
      expect(json).not.toContain(character);
      expect(parseJson(json)).toEqual([text + character]);
    }),
    { seed },
  );
});

test("a digest ignores the order of keys, and depends on its key", () => {
  expect(digestOf({ a: 1, b: { c: 2, d: 3 } })).toBe(digestOf({ b: { d: 3, c: 2 }, a: 1, e: undefined }));
  expect(new Set([digestOf("x"), digestOf("x", "one"), digestOf("x", "two"), digestOf("y")]).size).toBe(4);
});

test("a path reads only what the document itself holds", () => {
  expect(valueAt({ a: { b: 1 } }, "a", "b")).toBe(1);
  expect(valueAt({ a: null }, "a", "b")).toBeUndefined();
  expect(valueAt({}, "constructor")).toBeUndefined();
});
