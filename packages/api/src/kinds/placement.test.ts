import fc from "fast-check";
import { expect, test } from "vitest";
import { isLegalName } from "../names.ts";
import { placementRefFor } from "./placement.ts";

const web = { apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name: "web" };
const free = () => false;

test("a Placement is named after its source, in the source's scope", () => {
  expect(placementRefFor(web, free)).toMatchObject({
    kind: "Placement",
    namespace: "shop",
    name: "web-deployment",
  });
  expect(placementRefFor({ apiVersion: "v1", kind: "Namespace", name: "shop" }, free)).toEqual({
    apiVersion: "skerry.dev/v1alpha1",
    kind: "ClusterPlacement",
    name: "shop-namespace",
  });
});

test("kinds of one name in two groups get different hashes", () => {
  const names = ["apps/v1", "example.test/v1"].map(
    (apiVersion) => placementRefFor({ ...web, apiVersion }, () => true).name,
  );
  expect(names[0]).toMatch(/^web-deployment-[0-9a-f]{10}$/);
  expect(names[0]).not.toBe(names[1]);
});

test("any two names give legal and different Placement names", () => {
  const name = fc.oneof(
    fc.string({ minLength: 1, unit: "grapheme" }),
    fc.stringMatching(/^a{240}[a-c.:]{1,13}$/),
  );
  fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 2, maxLength: 2 }), (names) => {
      const made = names.map((one) => placementRefFor({ ...web, name: one }, free).name);
      expect(made.map(isLegalName)).toEqual([true, true]);
      expect(made[0]).not.toBe(made[1]);
    }),
    { seed: 1 },
  );
});
