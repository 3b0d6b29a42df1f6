import fc from "fast-check";
import { expect, test } from "vitest";
import { overrideImage, parseImage, printImage } from "./image.ts";

const DIGEST = `sha256:${"a".repeat(64)}`;

test.each([
  ["nginx:1", { registry: "m.test" }, "m.test/nginx:1"],
  ["nginx", { registry: "m.test/library" }, "m.test/library/nginx"],
  ["bitnami/redis", { registry: "m.test" }, "m.test/bitnami/redis"],
  ["localhost/web", { registry: "m:5000" }, "m:5000/web"],
  ["r:5000/team/web", { tag: "2" }, "r:5000/team/web:2"],
  ["[::1]:5000/web:1", { repository: "team/api" }, "[::1]:5000/team/api:1"],
  ["web.app:1", { registry: "m.test" }, "m.test/web.app:1"],
  ["r.test/web:1", { registry: "", tag: "" }, "web"],
  [`web:1@${DIGEST}`, { tag: "2" }, "web:2"],
  [`web:1@${DIGEST}`, { tag: "" }, `web@${DIGEST}`],
  [`web:1@${DIGEST}`, { digest: "" }, "web:1"],
  [`web@${DIGEST}`, { registry: "m.test" }, `m.test/web@${DIGEST}`],
  ["web:1", { tag: "2", digest: DIGEST }, `web:2@${DIGEST}`],
])("%s with %j is %s", (reference, parts, expected) => {
  expect(overrideImage(reference, parts)).toBe(expected);
});

test.each([
  [{ registry: "mirror" }, 'the registry "mirror" must be a host'],
  [{ repository: "" }, "must be a lower-case path"],
  [{ repository: "r.test/web" }, "would be taken for a registry"],
  [{ tag: "a/b" }, "must be at most 128 letters"],
  [{ digest: "abc" }, "must be an algorithm and a hash"],
])("%j is refused", (parts, message) => {
  expect(() => overrideImage("web:1", parts)).toThrow(message);
});

test("a reference parses to the parts that it was printed from", () => {
  const image = fc.record({
    registry: fc.oneof(fc.constantFrom("", "localhost", "r:5000", "[::1]:443"), fc.domain()),
    repository: fc.stringMatching(/^[a-z0-9]+([-_][a-z0-9]+)?(\/[a-z0-9]+([-_.][a-z0-9]+)?){0,3}$/),
    tag: fc.stringMatching(/^(\w[-\w.]{0,20})?$/),
    digest: fc.constantFrom("", DIGEST),
  });
  fc.assert(
    fc.property(image, (parts) => {
      expect(parseImage(printImage(parts))).toEqual(parts);
    }),
    { seed: 1, numRuns: 500 },
  );
});
