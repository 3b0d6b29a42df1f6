import { conditionOf } from "@skerry/api";
import { expect, test } from "vitest";
import { foldPlacement } from "./fold-placement.ts";

const resource = { apiVersion: "example.test/v1", kind: "Widget", name: "w" };
const fold = (members, spec) =>
  foldPlacement({ metadata: {}, spec: { resource, ...spec } }, members, undefined, new Date(0));
const saying = (bytes, name = "a") => ({ name, state: "Ready", status: { s: "x".repeat(bytes - 8) } });

test("a member's own status is shown up to 8 KiB, and 256 KiB in all", () => {
  expect(fold([saying(8192), saying(8193)]).clusters).toMatchObject([{ status: {} }, { omittedBytes: 8193 }]);
  const many = Array.from({ length: 100 }, (_, index) => saying(index === 0 ? 2000 : 3000));
  expect(fold(many).clusters.filter(({ status }) => status)).toHaveLength(1);
});

test("a member without the API is named in a condition", () => {
  expect(conditionOf(fold([], { unserved: ["b"] }).conditions, "Served")).toMatchObject({
    status: "False",
    message: expect.stringMatching(/^b: no copy; install the API of Widget/),
  });
  expect(conditionOf(fold([]).conditions, "Served")).toBeUndefined();
});

test.each(["Held", "Suspended", "Drifted"])("a copy that is %s is not Applied", (state) => {
  const { conditions } = fold([saying(10), { name: "b", state, message: "why" }]);
  expect(conditionOf(conditions, "Applied")).toMatchObject({
    status: "False",
    reason: state,
    message: "b: why",
  });
});
