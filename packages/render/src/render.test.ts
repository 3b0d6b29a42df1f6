import fc from "fast-check";
import { expect, test } from "vitest";
import { render } from "./render.ts";

test("a custom object's content goes untouched, and nothing that a restore changes goes at all", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.uuid(), (spec, uid) => {
      const metadata = {
        namespace: "shop",
        name: "x",
        uid,
        resourceVersion: uid,
        finalizers: ["example.test/x"],
        ownerReferences: [{ uid }],
        labels: { app: "x", "skerry.dev/propagation-policy": "p" },
        annotations: {
          note: "x",
          "kubectl.kubernetes.io/last-applied-configuration": "{}",
          "skerry.dev/adopted": "true",
        },
      };
      const kind = { apiVersion: "example.test/v1", kind: "Service" };
      expect(render({ ...kind, metadata, spec, status: { uid } }, {})).toEqual({
        ...kind,
        metadata: { namespace: "shop", name: "x", labels: { app: "x" }, annotations: { note: "x" } },
        spec,
      });
    }),
    { seed: 1 },
  );
});

test("the hub's own token does not travel in a service account's Secret", () => {
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    type: "kubernetes.io/service-account-token",
    metadata: { name: "t" },
    data: { token: "aHVi" },
  };
  expect(render(secret, {}).data).toBeUndefined();
});

test("a member's part of a Job is its parallelism and completions, and of a StatefulSet a block of ordinals", () => {
  const specOf = (apiVersion, kind, spec, part) =>
    render({ apiVersion, kind, metadata: { name: "a" }, spec }, part).spec;
  expect(
    specOf("batch/v1", "Job", { parallelism: 9, completions: 90 }, { replicas: 2, completions: 20 }),
  ).toMatchObject({ parallelism: 2, completions: 20 });
  expect(specOf("apps/v1", "StatefulSet", { replicas: 9 }, { replicas: 2, firstOrdinal: 0 })).toEqual({
    replicas: 2,
  });
  expect(
    specOf("apps/v1", "StatefulSet", { ordinals: { start: 1 } }, { replicas: 2, firstOrdinal: 1000 }),
  ).toEqual({ replicas: 2, ordinals: { start: 1001 } });
});
