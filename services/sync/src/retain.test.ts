import { expect, test } from "vitest";
import { withRetained } from "./retain.ts";

const replicasPath = ["spec", "replicas"];

test.each([
  [2, 7, false, 2],
  [2, 7, true, 7],
  [0, 7, true, 0],
  [2, 0, true, 2],
])("a share of %i, a copy at %i and autoscaled=%s send %i", (share, live, autoscaled, sent) => {
  const [manifest, copy] = [share, live].map((replicas) => ({ spec: { replicas } }));
  expect(withRetained(manifest, copy, { replicasPath }, autoscaled).spec.replicas).toBe(sent);
});

test("a retained field is as the member has it, or lacks it", () => {
  const retain = [
    ["spec", "changed"],
    ["spec", "removed"],
  ];
  const manifest = { spec: { changed: 1, removed: 1, ours: 1 } };
  expect(withRetained(manifest, { spec: { changed: 2, ours: 2 } }, { retain }, false)).toEqual({
    spec: { changed: 2, ours: 1 },
  });
});
