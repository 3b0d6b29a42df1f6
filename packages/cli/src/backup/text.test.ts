import { parseJson } from "@skerry/kube";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { textOf } from "./text.ts";

const print = (manifests, format) => [...textOf(manifests, format)].join("");

test("YAML is in block style, quotes all but plain words, and keeps 64-bit integers", () => {
  const spec = parseJson(
    `{"on": "no", "n": [9223372036854775807, {"a": "0o14", "b": [[], {}]}], "app": "web-1"}`,
  );
  expect(print([{ spec, absent: undefined }], "yaml")).toBe(`---
spec:
  "on": "no"
  "n":
    - 9223372036854775807
    - a: "0o14"
      b:
        - []
        - {}
  app: web-1
`);
});

test("any document reads back the same in YAML 1.1, YAML 1.2 and JSON", () => {
  const word = fc.oneof(
    fc.constantFrom(
      "y",
      "OFF",
      "Null",
      "~",
      "1_0",
      "e3",
      ".inf",
      "1:30",
      "2001-01-01",
      "a: b",
      "a #b",
      "k".repeat(1100),
    ),
    fc.string({ unit: "binary" }),
    fc.stringMatching(/^[a-z][\w./-]{0,3}$/),
  );
  const { record } = fc.letrec((tie) => ({
    record: fc.dictionary(word, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 4 },
      word,
      fc.integer(),
      fc.constantFrom(true, null, 0.5),
      fc.array(tie("value"), { maxLength: 3 }),
      tie("record"),
    ),
  }));
  const property = fc.property(record, (document) => {
    for (const version of ["1.1", "1.2"])
      expect(parse(print([document], "yaml"), { version })).toEqual(document);
    expect(JSON.parse(print([document, document], "json")).items).toEqual([document, document]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
