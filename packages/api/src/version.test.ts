import fc from "fast-check";
import { expect, test } from "vitest";
import { compareVersions, versionOf } from "./version.ts";

const revision = fc.bigInt(0n, 2n ** 63n);
const epoch = fc.integer({ min: 1, max: 12 });

test("versions order by epoch and then by revision, beyond what a number can hold", () => {
  fc.assert(
    fc.property(epoch, revision, epoch, revision, (e1, r1, e2, r2) => {
      const expected = Math.sign(e1 - e2) || Math.sign(Number(r1 - r2));
      expect(Math.sign(compareVersions(versionOf(e1, `${r1}`), versionOf(e2, `${r2}`)))).toBe(expected);
    }),
    { seed: 1 },
  );
});

test("a version is that of the newest revision that was rendered from", () => {
  expect(versionOf(2, "99", "100", "7")).toBe("2.100");
});
