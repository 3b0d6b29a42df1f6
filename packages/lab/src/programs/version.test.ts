import fc from "fast-check";
import { expect, test } from "vitest";
import { objectionToVersion } from "./version.ts";

test("versions compare as numbers, major first", () => {
  const number = fc.nat(40);
  const property = fc.property(number, number, number, number, (major, minor, oldestMajor, oldestMinor) => {
    const objection = objectionToVersion(`etcd Version: ${major}.${minor}.1\nGo: go1.13.15`, [
      oldestMajor,
      oldestMinor,
    ]);
    expect(objection === undefined).toBe(major * 100 + minor >= oldestMajor * 100 + oldestMinor);
  });
  fc.assert(property, { seed: 1 });
});

test("a program that prints no version is not trusted", () => {
  expect(objectionToVersion("usage: etcd", [3, 4])).toMatch(/does not print/);
});
