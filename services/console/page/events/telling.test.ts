import { eventSchemas } from "@skerry/bus";
import fc from "fast-check";
import { expect, test } from "vitest";
import { EVENT_TYPES, tellingOf } from "./telling.ts";

const tell = (name, data) => tellingOf({ type: `dev.skerry.${name}`, data });

test("every event that Skerry publishes has words, and can be chosen by its name or its area", () => {
  const names = Object.keys(eventSchemas);
  expect(new Set(EVENT_TYPES)).toEqual(new Set([...names, ...names.map((name) => name.split(".")[0])]));
});

test("a fail-over is a warning that shows both divisions", () => {
  const [previous, clusters] = [[{ name: "a", replicas: 2 }], [{ name: "b", replicas: 2 }]];
  expect(tell("placement.changed", { reason: "FailedOver", previous, clusters })).toEqual({
    tone: "warn",
    title: "Failed over",
    text: "a\u00a0×2 → b\u00a0×2",
  });
});

test.each([
  [[], [{ name: "a" }, { name: "b" }], "a, b"],
  [[{ name: "a" }], [], "a → nowhere"],
])("a move from %j to %j is told as %j", (previous, clusters, text) => {
  expect(tell("placement.changed", { previous, clusters })).toEqual({ tone: "plain", title: "Placed", text });
});

test.each(["cluster.painted", "placement.changed", "constructor"])(
  "%s of another release is told by its fields",
  (name) => {
    expect(tell(name, { resource: {}, colour: "red", coats: [1] })).toEqual({
      tone: "plain",
      title: name,
      text: "colour: red, coats: [1]",
    });
  },
);

test("whatever an event holds, it is told as text", () => {
  const fields = Object.values(eventSchemas).flatMap(({ shape }) => Object.keys(shape));
  const data = fc.dictionary(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(
    fc.property(fc.constantFrom(...EVENT_TYPES), data, (name, held) => {
      expect(Object.values(tell(name, held)).map((part) => typeof part)).toEqual([
        "string",
        "string",
        "string",
      ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
