import fc from "fast-check";
import { expect, test } from "vitest";
import { isAllowed } from "./allow-list.ts";

const allowed = ["not a URL", "https://hooks.test/team"];

test.each([
  ["the prefix itself", "https://hooks.test/team"],
  ["a path below it", "https://hooks.test/team/filter?v=1"],
  ["capitals in the host, and the default port", "HTTPS://Hooks.Test:443/team/filter"],
  ["dots that stay below it", "https://hooks.test/team/a/../filter"],
])("allows %s", (_, url) => {
  expect(isAllowed(url, allowed)).toBe(true);
});

test.each([
  ["a longer segment", "https://hooks.test/teams"],
  ["a longer host", "https://hooks.test.other.test/team"],
  ["another port", "https://hooks.test:8443/team"],
  ["another scheme", "http://hooks.test/team"],
  ["a user name", "https://me@hooks.test/team"],
  ["dots that leave it", "https://hooks.test/team/../admin"],
  ["encoded dots", "https://hooks.test/team/%2e%2E/admin"],
  ["an encoded slash", "https://hooks.test/team/..%2Fadmin"],
  ["dots with a parameter", "https://hooks.test/team/..;/admin"],
  ["what is no URL", "not a URL"],
])("refuses %s", (_, url) => {
  expect(isAllowed(url, allowed)).toBe(false);
});

test("an empty list allows nothing", () => {
  expect(isAllowed("https://hooks.test/", [])).toBe(false);
});

test("a slash at the end of a prefix changes nothing", () => {
  const segments = fc.array(fc.constantFrom("team", "teams", "..", ".", "", "filter"), { maxLength: 4 });
  fc.assert(
    fc.property(segments, (path) => {
      const url = `https://hooks.test/${path.join("/")}`;
      expect(isAllowed(url, ["https://hooks.test/team/"])).toBe(isAllowed(url, allowed));
    }),
    { seed: 1 },
  );
});
