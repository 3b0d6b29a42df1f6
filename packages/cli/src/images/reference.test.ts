import fc from "fast-check";
import { expect, test } from "vitest";
import { moverTo, nameOf, referenceOf } from "./reference.ts";

test("a moved image keeps its repository and its tag", () => {
  const nats = referenceOf(`hub.test/library/nats:2.10-alpine@sha256:${"a".repeat(64)}`);
  expect(nameOf(moverTo("[::1]:5000/team")(nats))).toBe("[::1]:5000/team/library/nats:2.10-alpine");
  expect(() => moverTo("https://mirror.test")).toThrow("is no registry");
});

test("a name that is taken reads back the same, and cannot leave its repository's URL", () => {
  const piece = fc.constantFrom("a", "b.c", "/", "/", "..", ":", "1", "?", "#", "@", "-", "%2f");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const text = `host/${pieces.join("")}:1`;
      let image;
      try {
        image = referenceOf(text);
      } catch (error) {
        return error.message.includes("is no image's name");
      }
      const path = `/v2/${image.repository}/manifests/${image.tag}`;
      return nameOf(image) === text && new URL(path, "https://host").pathname === path;
    }),
    { seed: 6, numRuns: 2000 },
  );
});
