import fc from "fast-check";
import { expect, test } from "vitest";
import { HEALTHS } from "../fleet/selection.ts";
import { hashOf, routeOf, splitToken, VIEWS } from "./route.ts";

const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("a&token=b", "#token=c", "?+%"));
const routes = fc.record({
  view: fc.constantFrom(...VIEWS),
  health: fc.constantFrom("", ...HEALTHS),
  all: fc.boolean(),
  search: text,
  namespace: text,
  type: text,
  member: text,
  open: text,
});

test("a route comes back from its address, and none of its texts is taken for a token", () => {
  fc.assert(
    fc.property(routes, (route) => {
      const { hash } = new URL(hashOf(route), "http://localhost");
      expect(routeOf(hash)).toEqual(route);
      expect(splitToken(hash).token).toBeUndefined();
    }),
    { seed: 1 },
  );
});

test.each(["", "#", "#/nowhere", "#/workloads?health=Fine&all=1", "#%E0%A4%A", "#/?%=%"])(
  "%j is the unfiltered matrix",
  (hash) => expect(hashOf(routeOf(hash))).toBe("#/workloads"),
);

test.each([
  ["#token=a.b-c", "a.b-c", "#/workloads"],
  ["#token=a+b/c==", "a+b/c==", "#/workloads"],
  ["#token=", "", "#/workloads"],
  ["#/events?token=a%2Bb&member=m", "a+b", "#/events?member=m"],
  ["#/members?search=eu&token=t", "t", "#/members?search=eu"],
  ["#/members?mytoken=t", undefined, "#/members"],
])("%s holds the token %j, and leaves %s", (hash, token, rest) => {
  expect(splitToken(hash)).toEqual({ token, rest });
});
