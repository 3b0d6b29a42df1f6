import fc from "fast-check";
import { expect, test } from "vitest";
import { objectRecordOf } from "./object-record.ts";

const aSecret = (value, metadata) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: {
    name: "db",
    annotations: {
      "kubectl.kubernetes.io/last-applied-configuration": value,
      "example.test/original": value,
    },
    ...metadata,
  },
  data: { password: value },
});

test("a Secret's record holds none of its values, not even those in annotations", () => {
  fc.assert(
    fc.property(fc.base64String({ minLength: 12 }), (value) => {
      expect(JSON.stringify(objectRecordOf(aSecret(value), "key"))).not.toContain(value);
    }),
    { seed: 1 },
  );
});

test("its hash follows its content and the key, and not its place in the hub's store", () => {
  const hash = (value, metadata, key = "key") => objectRecordOf(aSecret(value, metadata), key).secretDigest;
  expect(hash("a", { uid: "1", resourceVersion: "1" })).toBe(hash("a", { uid: "2", resourceVersion: "2" }));
  expect(
    new Set([hash("a"), hash("b"), hash("a", { labels: { x: "y" } }), hash("a", {}, "other")]).size,
  ).toBe(4);
});
