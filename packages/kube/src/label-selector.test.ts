import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesLabels } from "./label-selector.ts";

const word = fc.constantFrom("a", "b", "constructor");
const labels = fc.dictionary(word, word);

test("each operator is the opposite of its twin, whether or not the label is there", () => {
  fc.assert(
    fc.property(labels, word, fc.array(word), (given, key, values) => {
      const holds = (operator) => matchesLabels({ matchExpressions: [{ key, operator, values }] }, given);
      expect(holds("Exists")).toBe(Object.keys(given).includes(key));
      expect(holds("DoesNotExist")).toBe(!holds("Exists"));
      expect(holds("NotIn")).toBe(!holds("In"));
    }),
    { seed: 1 },
  );
});

test("every part must hold, and an empty selector matches everything", () => {
  const selector = {
    matchLabels: { a: "1" },
    matchExpressions: [{ key: "b", operator: "In", values: ["2"] }],
  };
  expect(matchesLabels(selector, { a: "1", b: "2", c: "3" })).toBe(true);
  expect(matchesLabels(selector, { a: "1" })).toBe(false);
  expect(matchesLabels(selector, { b: "2" })).toBe(false);
  expect(matchesLabels({}, undefined)).toBe(true);
});
