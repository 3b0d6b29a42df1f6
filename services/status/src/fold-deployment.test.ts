import { conditionOf } from "@skerry/api";
import { builtInTypes, editionOf } from "@skerry/interpret";
import fc from "fast-check";
import { expect, test } from "vitest";
import { assessShare } from "./assess.ts";
import { looksRolledOut } from "./deployment-status.ts";
import { foldDeployment } from "./fold-deployment.ts";

const resource = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
const SHARE = 2;
const counts = (replicas, updatedReplicas, availableReplicas) => ({
  replicas,
  updatedReplicas,
  availableReplicas,
  readyReplicas: availableReplicas,
});
const available = (status) => ({ type: "Available", status });
const done = { observedGeneration: 7, ...counts(2, 2, 2), conditions: [available("True")] };

/** How a member can stand while the hub is at generation 2. Its own generation, 7, has nothing to do with that. */
const STANDINGS = {
  done: {},
  away: { absence: "it is down" },
  notSentYet: { basis: 1 },
  notSeenYet: { status: { ...done, observedGeneration: 6 } },
  drifted: { fingerprint: "other" },
  refused: { outcome: { state: "Refused", digest: "d", message: "no" } },
  noPodsYet: { status: { observedGeneration: 7, conditions: [available("False")] } },
  surging: { status: { ...done, ...counts(3, 1, 2) } },
  overdue: {
    status: {
      ...done,
      ...counts(3, 1, 2),
      conditions: [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }],
    },
  },
};

function fold(
  standings,
  { replicas = SHARE * standings.length, previous = { observedGeneration: 1 }, now = new Date(0) } = {},
) {
  const source = { ...resource, metadata: { uid: "u", generation: 2 }, spec: { replicas }, status: previous };
  const placement = {
    metadata: { ownerReferences: [{ ...resource, uid: "u" }] },
    spec: { resource, inputs: builtInTypes.read(source).inputs },
  };
  const members = standings.map((standing, index) => {
    const {
      absence,
      basis = 2,
      status = done,
      fingerprint = "f",
      outcome = { state: "Applied", digest: "d", fingerprint: "f" },
    } = STANDINGS[standing];
    const facts = {
      order: {
        action: "apply",
        digest: "d",
        basis: {
          edition: editionOf(builtInTypes.read({ ...source, metadata: { uid: "u", generation: basis } }), {}),
          replicas: SHARE,
        },
      },
      outcome,
      seen: { copy: { generation: 7, marks: { hub: "us", digest: "d" }, fingerprint, status } },
    };

    return assessShare(
      { source: builtInTypes.read(source), placement, hubId: "us", clusterOf: () => undefined },
      { name: `m${index}`, replicas: SHARE },
      absence,
      facts,
    );
  });
  return foldDeployment(source, placement.spec, members, now);
}

const fleets = fc.array(fc.constantFrom("done", "done", "done", ...Object.keys(STANDINGS)), {
  minLength: 1,
  maxLength: 4,
});
const settings = { seed: 1, numRuns: 1000 };

test("`kubectl rollout status` succeeds exactly when every member has rolled out, divided or duplicated", () => {
  fc.assert(
    fc.property(fleets, fc.boolean(), fc.constantFrom(1, 2), (standings, duplicated, observedGeneration) => {
      const replicas = duplicated ? SHARE : SHARE * standings.length;
      const status = fold(standings, { replicas, previous: { observedGeneration } });
      expect(status.observedGeneration === 2 && looksRolledOut(status, replicas)).toBe(
        standings.every((one) => one === "done"),
      );
    }),
    settings,
  );
});

test("a status is one that the API server accepts, and is stable when fed its own result", () => {
  fc.assert(
    fc.property(fleets, (standings) => {
      const status = fold(standings);
      expect(Math.max(status.updatedReplicas, status.readyReplicas)).toBeLessThanOrEqual(status.replicas);
      expect(status.availableReplicas).toBeLessThanOrEqual(status.readyReplicas);
      expect(fold(standings, { previous: status, now: new Date(5000) })).toEqual(status);
    }),
    settings,
  );
});

test("replicas in a member that is away are not ready, whatever it last said", () => {
  const status = fold(["done", "away"]);
  expect(status).toMatchObject({ observedGeneration: 1, readyReplicas: 2, unavailableReplicas: 2 });
  expect(conditionOf(status.conditions, "Available")).toMatchObject({
    status: "False",
    message: "m1: it is down",
  });
});

test("one member's missed deadline or refusal is the fleet's", () => {
  expect(conditionOf(fold(["done", "overdue"]).conditions, "Progressing").reason).toBe(
    "ProgressDeadlineExceeded",
  );
  expect(conditionOf(fold(["done", "refused"]).conditions, "Progressing")).toMatchObject({
    status: "False",
    message: "m1: no",
  });
});

test("a workload that runs nowhere is neither observed nor available", () => {
  const status = fold([], { replicas: 3 });
  expect([status.observedGeneration, conditionOf(status.conditions, "Available").status]).toEqual([
    1,
    "False",
  ]);
});
