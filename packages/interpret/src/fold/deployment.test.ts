import { expect, test } from "vitest";
import { foldDeployment } from "./deployment.ts";
import { across, onHub, saying } from "./testing.ts";

test("a run that counts a second set of pods gives no more updated replicas than the hub allows", () => {
  const status = { observedGeneration: 7, replicas: 2, readyReplicas: 2, availableReplicas: 2 };
  const spread = {
    ...across([saying(status, { state: "Staged", isCurrent: false, replicas: 2 })]),
    size: { asked: 2, total: 2 },
    release: { updated: new Map([["m0", 4]]) },
  };

  // With one more replica than is updated, `kubectl rollout status` goes on waiting.
  expect(foldDeployment(onHub({ replicas: 2 }), spread)).toMatchObject({ replicas: 3, updatedReplicas: 2 });
});
