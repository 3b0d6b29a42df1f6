import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { logsOf, queryOf } from "../commands/logs.ts";
import { filterFor, harmless } from "../terminal-text.ts";
import { defaultContainerOf, fittest, podSelectorOf } from "./pod.ts";
import { MAX_LINE_BYTES, prefixedLines } from "./prefixed-lines.ts";
import { exitCodeOf } from "./remote-command.ts";

const prefixed = (chunks) => Readable.from(prefixedLines(Readable.from(chunks), Buffer.from("> "))).toArray();

test("however a log is cut into chunks, it comes as whole lines with every byte kept", async () => {
  const chunk = fc.array(fc.constantFrom(10, 13, 27, 97, 0xc3, 0xff)).map((bytes) => Buffer.from(bytes));
  await fc.assert(
    fc.asyncProperty(fc.array(chunk), async (chunks) => {
      const printed = await prefixed(chunks);
      const lines =
        Buffer.concat(chunks)
          .toString("latin1")
          .match(/[^\n]*\n|[^\n]+/g) ?? [];
      expect(printed.filter((part) => part.at(-1) !== 10)).toEqual([]);
      expect(Buffer.concat(printed).toString("latin1")).toBe(
        lines.map((line) => `> ${line.replace("\n", "")}\n`).join(""),
      );
    }),
    { seed: 1 },
  );
});

test("an endless line is broken", async () => {
  const printed = await prefixed([Buffer.alloc(MAX_LINE_BYTES, "a"), Buffer.from("b")]);
  expect(printed.map(({ length }) => length)).toEqual([MAX_LINE_BYTES + 3, 4]);
});

test("a terminal gets text, lines and tabs, and nothing that controls it", () => {
  expect(harmless("\u001b[1;31mred\u001b[0m\tb\r\nover\rwrite\u009b2J")).toBe("red\tb\nover write 2J");
  fc.assert(
    fc.property(fc.array(fc.uint8Array()), (chunks) => {
      const filter = filterFor({ isTTY: true });
      const shown = chunks.map((chunk) => filter(Buffer.from(chunk))).join("");
      expect(shown.replaceAll(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
    }),
    { seed: 1 },
  );
});

test.each([
  [{ spec: { selector: { app: "web" } } }, "app=web"],
  [
    {
      spec: {
        selector: {
          matchLabels: { a: "1" },
          matchExpressions: [
            { key: "b", operator: "NotIn", values: ["x", "y"] },
            { key: "c", operator: "DoesNotExist" },
          ],
        },
      },
    },
    "a=1,b notin (x,y),!c",
  ],
  [{ status: { selector: "app=web" } }, "app=web"],
  [{ spec: { selector: {} } }, undefined],
  [{ spec: { selector: { matchLabels: {} } } }, undefined],
])("the pods of %j are %s", (object, selector) => {
  expect(podSelectorOf(object)).toBe(selector);
});

const pod = (metadata = {}, status = {}) => ({
  metadata,
  spec: { containers: [{ name: "first" }, { name: "second" }] },
  status,
});

test("the default container is the one that the pod names, if it has it", () => {
  const naming = (name) => pod({ annotations: { "kubectl.kubernetes.io/default-container": name } });
  expect([pod(), naming("second"), naming("typo")].map(defaultContainerOf)).toEqual([
    "first",
    "second",
    "first",
  ]);
});

test("a command goes to a pod that is ready and stays, and never to one that is not running", () => {
  const ready = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
  const pods = [
    pod({}, { phase: "Pending" }),
    pod({ deletionTimestamp: "now" }, ready),
    pod({}, { phase: "Running" }),
    pod({}, ready),
  ];
  const found = pods.map((one, index) => ({ pod: one, index }));
  expect([1, 2, 3, 4].map((count) => fittest(found.slice(0, count))?.index)).toEqual([undefined, 1, 2, 3]);
});

test("too many logs, and a tail that is no number, are refused", () => {
  expect(() => logsOf(Array(51).fill({ pod: pod() }), { allContainers: true })).toThrow(
    "102 logs, and at most 100",
  );
  expect(() => queryOf({ tail: "ten" }, new Date())).toThrow("--tail ten is not a number");
});

test("only a status of success is exit code 0", () => {
  const exit = (message) =>
    JSON.stringify({ status: "Failure", details: { causes: [{ reason: "ExitCode", message }] } });
  expect(['{"status":"Success"}', exit("42"), exit("256"), exit("-1")].map(exitCodeOf)).toEqual([
    0, 42, 255, 255,
  ]);
  expect(() => exitCodeOf('{"status":"Failure","message":"no such file"}')).toThrow("no such file");
  expect(() => exitCodeOf("")).toThrow("ended before");
});
