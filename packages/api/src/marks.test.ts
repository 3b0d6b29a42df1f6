import { expect, test } from "vitest";
import { marksOf, withMarks } from "./marks.ts";

const marks = { hub: "hub1", version: "1.42", digest: "abc", adopted: false };
const copy = withMarks(
  { apiVersion: "apps/v1", kind: "Deployment", metadata: { namespace: "shop", name: "web" } },
  marks,
  "key",
);

test("marks are read back, under any version of the kind", () => {
  expect(marksOf(copy, "key")).toEqual(marks);
  expect(marksOf({ ...copy, apiVersion: "apps/v2" }, "key")).toEqual(marks);
});

test("marks that another object has inherited or copied do not make it ours", () => {
  expect(marksOf({ ...copy, kind: "ReplicaSet" }, "key")).toBeUndefined();
  expect(marksOf({ ...copy, metadata: { ...copy.metadata, namespace: "other" } }, "key")).toBeUndefined();
});

test("a version that was edited by hand is not believed, and the copy is still ours", () => {
  const annotations = { ...copy.metadata.annotations, "skerry.dev/version": "9.9" };
  expect(marksOf({ ...copy, metadata: { ...copy.metadata, annotations } }, "key")).toEqual({
    ...marks,
    version: undefined,
  });
});

test("the stored form of the marks is fixed", () => {
  expect(copy.metadata).toMatchInlineSnapshot(`
    {
      "annotations": {
        "skerry.dev/digest": "abc",
        "skerry.dev/signature": "cd6861cbac5755359734de2c263fa361",
        "skerry.dev/source": "hub1/Deployment.apps/shop/web",
        "skerry.dev/version": "1.42",
      },
      "labels": {
        "skerry.dev/hub": "hub1",
      },
      "name": "web",
      "namespace": "shop",
    }
  `);
});
