import { parseJson, stringifyJson } from "@skerry/kube";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fullBudget } from "./limits.ts";
import { documentsOf } from "./read.ts";

const read = (text: string | Buffer) =>
  documentsOf({ name: "app.yaml", type: "file", found: false }, Buffer.from(text), fullBudget());
const namesIn = (text: string | Buffer) => read(text).map(({ manifest }) => manifest.metadata.name);

const yaml = (name: string) => `apiVersion: v1\nkind: Thing\nmetadata:\n  name: ${name}\n`;
const object = (name: string) => ({ apiVersion: "v1", kind: "Thing", metadata: { name } });
const json = (name: string, indent?: string) => JSON.stringify(object(name), undefined, indent);
const list = (kind: string, ...items: unknown[]) => ({ apiVersion: "v1", kind, items });
const specOf = (text: string) => read(`${yaml("a")}spec: ${text}\n`)[0]?.manifest["spec"];
const utf16 = (text: string) => Buffer.from(text, "utf16le");
const both = `${yaml("a")}---\n${yaml("b")}`;

test.each([
  ["empty documents and comments", `---\n# none\n---\n${both}--- # end\n...\n`],
  ["a directive", `${yaml("a")}...\n%YAML 1.1\n---\n${yaml("b")}`],
  ["CRLF", both.replaceAll("\n", "\r\n")],
  ["lone CR", both.replaceAll("\n", "\r")],
  ["joined files with byte-order marks", `\ufeff${yaml("a")}\ufeff---\n\ufeff${yaml("b")}`],
  ["UTF-16 LE", utf16(`\ufeff${both}`)],
  ["UTF-16 BE", utf16(`\ufeff${both}`).swap16()],
  ["UTF-16 LE without a mark", utf16(both)],
  ["UTF-16 BE without a mark", utf16(both).swap16()],
  ["joined JSON", `${json("a")}\ufeff${json("b")}`],
  ["JSON indented with tabs", `${json("a", "\t")}\n${json("b", "\t")}\n`],
  ["JSON, then YAML", `${json("a")}\n---\n${yaml("b")}`],
  ["nested lists", JSON.stringify(list("List", object("a"), list("List"), list("List", object("b"))))],
  ["a typed list", JSON.stringify(list("ThingList", { metadata: { name: "a" } }, object("b")))],
])("reads %s", (_, text) => {
  expect(read(text).map(({ manifest }) => manifest)).toEqual([object("a"), object("b")]);
});

test("a kind that only ends in List is an object", () => {
  expect(namesIn(yaml("a").replace("Thing", "AllowList"))).toEqual(["a"]);
});

describe("as kubectl does", () => {
  test.each([
    ["[yes, Off, oN, 'no']", [true, false, "oN", "no"]],
    ["[0644, 0o17, 08, 0x1F, -0b11, 1_000]", [420, 15, 8, 31, -3, 1000]],
    ["[0.5, .5, 500m, 1e3, 1Gi, 1e999]", [0.5, 0.5, "500m", 1000, "1Gi", "1e999"]],
    ["[2024-01-02, 2024-01-02T03:04:05Z, 1:30]", ["2024-01-02", "2024-01-02T03:04:05Z", "1:30"]],
    ["9223372036854775807", { $int64: "9223372036854775807" }],
    ["[!!str 1, !!int '1', !!binary aGk=]", ["1", 1, "hi"]],
    ["{a: null, b: ~, c: , 80: d}", { 80: "d" }],
    ["[\n1,\n\t2\n]", [1, 2]],
    ['"one\ntwo"', "one two"],
    ["|\n  ---\n  {{ kept }}", "---\n{{ kept }}\n"],
  ])("reads %j", (text, value) => {
    expect(specOf(text)).toEqual(value);
  });

  test("the first merged mapping wins, and then whatever is written later", () => {
    const text = "{a: &a {p: 1, q: 1}, b: &b {p: 2, r: 2, s: 2}, c: {r: 0, <<: [*a, *b], q: 3, s: null}}";
    expect(specOf(text)).toHaveProperty("c", { p: 1, q: 3, r: 2 });
  });
});

test("finds the line of a field, or of the nearest thing above it", () => {
  const [, second] = read(
    `${both}spec:\n  ports:\n    - port: 80\n    - port: 443\n`.replaceAll("\n", "\r\n"),
  );
  expect(second?.where()).toBe("app.yaml:6");
  expect(second?.where(["spec", "ports", 1, "port"])).toBe("app.yaml:13");
  expect(second?.where(["spec", "ports", 7, "port"])).toBe("app.yaml:11");
});

const bomb = Array.from({ length: 40 }, (_, n) => `&a${n + 1} [*a${n}, *a${n}]`).join(", ");
const chain = Array.from({ length: 300 }, (_, n) => `&a${n + 1} [*a${n}]`).join(", ");

test.each([
  ["binary", Buffer.from([0x1f, 0x8b, 8, 0]), ":1: not text"],
  ["Latin-1", Buffer.from(yaml("café"), "latin1"), ":4: not valid UTF-8"],
  ["tabs", `${both}spec:\n\ta: 1\n`, ":11: tab characters"],
  ["an open quote", `${yaml("a")}b: "x\nc: 1\nd: 2\n`, ":5: a bracket or a quote is not closed"],
  ["an open bracket", `${yaml("a")}b: [1,\n---\n`, ":5: a bracket or a quote is not closed"],
  ["a missing ---", yaml("a") + yaml("b"), ':5: duplicate key "apiVersion", first on line 1'],
  ["a duplicate key in JSON", `${json("a")}\n{"a": 1,\n"a": 2}`, ':3: duplicate key "a"'],
  ["prose", `${yaml("a")}---\nhello\n`, ":6: expected an object, found a string"],
  ["an array", `[${json("a")}]`, ":1: expected an object, found a list"],
  ["no kind", "\napiVersion: v1\nmetadata: {name: a}", ":2: kind: is missing"],
  ["no metadata", "apiVersion: v1\nkind: Thing", ":1: metadata.name: is missing"],
  ["an empty name", yaml('""'), ":4: metadata.name: is empty"],
  ["a number as a label", `${yaml("a")}  labels:\n    v: 1.0`, ":6: metadata.labels.v: must be a string"],
  ["a template as a value", yaml("{{ .Values.name }}"), ":4: this is a template"],
  ["a template around it", `{{- if .Values.on }}\n${yaml("a")}{{- end }}`, ":1: this is a template"],
  ["a quoted template", yaml('"{{ .Release.Name }}"'), ":4: metadata.name: is a template"],
  ["a Markdown fence", `\`\`\`yaml\n${yaml("a")}\`\`\``, ":1: a Markdown fence"],
  ["a no-break space", yaml("a").replace("kind: ", "kind:\u00a0"), ":2: a no-break space"],
  ["infinity", `${yaml("a")}b: .inf`, ":5: .inf is not a number"],
  ["an alias inside its anchor", `${yaml("a")}b: &b [*b]`, ":5: no anchor"],
  ["aliases that double", `${yaml("a")}b: [&a0 x, ${bomb}]`, /:5: \*a\d+ makes the input too large/],
  [
    "aliases that nest",
    `${yaml("a")}b: [&a0 x, ${chain}]`,
    /:5: \*a\d+ makes the input too large or too deep/,
  ],
  ["deep nesting", `${yaml("a")}b: ${"[".repeat(10_000)}`, ":5: nesting exceeded"],
])("refuses %s, and says where", (_, text, message) => {
  expect(() => read(text)).toThrow(message);
});

test.each(["documents", "values"])("refuses more %s than the budget has left", (limit) => {
  const file = { name: "app.yaml", type: "file", found: false } as const;
  expect(() => documentsOf(file, Buffer.from(both), { ...fullBudget(), [limit]: 1 })).toThrow(
    new RegExp(`the input has over \\d+ ${limit}`),
  );
});

test("joined JSON objects read as each would alone", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom(...'{}"\\\n-'.split("")) }),
  );
  const joint = fc.constantFrom("", "\n", "\n---\n");
  fc.assert(
    fc.property(
      fc.array(fc.tuple(text, fc.double({ noNaN: true, noDefaultInfinity: true }))),
      joint,
      (specs, by) => {
        const texts = specs.map((spec) => stringifyJson({ ...object("a"), spec }, 2));
        expect(read(texts.join(by)).map(({ manifest }) => manifest)).toEqual(texts.map(parseJson));
      },
    ),
    { seed: 1 },
  );
});

test("a damaged file is read, or refused with its line", () => {
  const damage = fc.string({
    unit: fc.constantFrom(...":-[]{}\"'&*!|>#%?<\\\t\n a1".split("")),
    maxLength: 8,
  });
  fc.assert(
    fc.property(fc.nat(both.length), damage, (at, text) => {
      try {
        read(both.slice(0, at) + text + both.slice(at));
      } catch (error) {
        expect(error).toMatchObject({
          name: "UserError",
          message: expect.stringMatching(/^app\.yaml:\d+: /),
        });
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
