import { expect, test } from "vitest";
import { annotationAfter } from "./suspend.ts";

test.each([
  ["suspend", undefined, undefined, "true"],
  ["suspend", "false", ["b"], "b"],
  ["suspend", "c, a", ["b"], "a,b,c"],
  ["suspend", "true", ["b"], "true"],
  ["resume", "a,b", undefined, undefined],
  ["resume", "true", ["b"], "a,c"],
  ["resume", "a,typo", ["a"], "b,c"],
  ["resume", "a", ["a"], undefined],
])("%s, after %s, for %j gives %s", (verb, before, members, expected) => {
  expect(annotationAfter(verb, before, members, ["a", "b", "c"])).toBe(expected);
});
