import { expect, test } from "vitest";
import { restoreShownBy } from "./identify.ts";

const identity = { spec: { id: "hub", epoch: 2, systemUid: "system" } };
const signs = { identity, systemUid: "system", revision: "100" };

test.each([
  ["a wiped bus", undefined],
  ["time passing", { id: "hub", epoch: 2, revision: "99" }],
  ["an approval", { id: "hub", epoch: 1, revision: "500" }],
  ["a new hub", { id: "other", epoch: 3, revision: "500" }],
])("%s is no restore", (_, known) => {
  expect(restoreShownBy(signs, known)).toBeUndefined();
});

test("a new kube-system, an earlier revision and an earlier epoch each are", () => {
  expect(restoreShownBy({ ...signs, systemUid: "new" }, undefined)).toContain("kube-system");
  expect(restoreShownBy(signs, { id: "hub", epoch: 2, revision: "101" })).toContain("from 101 to 100");
  expect(restoreShownBy(signs, { id: "hub", epoch: 3, revision: "1" })).toContain("epoch");
});
