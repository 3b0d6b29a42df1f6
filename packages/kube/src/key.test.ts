import fc from "fast-check";
import { expect, test } from "vitest";
import { splitKey } from "./key.ts";

test("a key's parts are what lies between its slashes, and empty where it has too few", () => {
  fc.assert(
    fc.property(fc.array(fc.stringMatching(/^[^/]*$/), { maxLength: 5 }), (parts) => {
      const [groupKind = "", namespace = "", name = ""] = parts;
      expect(splitKey(parts.join("/"))).toEqual({ groupKind, namespace, name });
    }),
    { seed: 1 },
  );
});
