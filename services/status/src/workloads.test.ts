import { conditionOf } from "@skerry/api";
import { builtInTypes, editionOf, foldStatus } from "@skerry/interpret";
import fc from "fast-check";
import { expect, test } from "vitest";
import { assessShare } from "./assess.ts";
import { spreadOf } from "./spread.ts";

const SHARE = 2;
/** In the words of all four kinds. */
const counts = (replicas, updatedReplicas, availableReplicas) => ({
  replicas,
  updatedReplicas,
  availableReplicas,
  readyReplicas: availableReplicas,
  fullyLabeledReplicas: replicas,
  currentReplicas: updatedReplicas,
  currentRevision: updatedReplicas < replicas ? "old" : "new",
  updateRevision: "new",
  desiredNumberScheduled: SHARE,
  currentNumberScheduled: SHARE,
  updatedNumberScheduled: updatedReplicas,
  numberAvailable: availableReplicas,
  numberReady: availableReplicas,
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
  noPodsYet: { status: { observedGeneration: 7, ...counts(0, 0, 0), conditions: [available("False")] } },
  surging: { status: { ...done, ...counts(3, 1, 2) } },
  overdue: {
    status: {
      ...done,
      ...counts(3, 1, 2),
      conditions: [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }],
    },
  },
};

const hold = (state, reason) => ({ action: "hold", state, reason });
const HOLDS = {
  suspended: { hold: hold("Suspended", "the member is suspended") },
  edited: { hold: hold("Suspended", ""), outcome: { state: "Suspended", drift: "it was edited" } },
  held: { hold: hold("Held", "no such variable") },
};

function fold(
  standings,
  {
    replicas = SHARE * standings.length,
    previous = { observedGeneration: 1 },
    now = new Date(0),
    kind = "Deployment",
    annotations,
    spec,
  } = {},
) {
  const resource = { apiVersion: "apps/v1", kind, name: "web" };
  const share = kind === "DaemonSet" ? undefined : SHARE;
  const clusters = standings.map((_, index) => ({ name: `m${index}`, replicas: share }));
  const source = {
    ...resource,
    metadata: { uid: "u", generation: 2, annotations },
    spec: { replicas, ...spec },
    status: previous,
  };
  const placement = {
    metadata: { ownerReferences: [{ ...resource, uid: "u" }] },
    spec: { resource, clusters, inputs: builtInTypes.read(source).inputs },
  };
  const members = standings.map((standing, index) => {
    const {
      absence,
      basis = 2,
      hold,
      status = done,
      fingerprint = "f",
      outcome = { state: "Applied", digest: "d", fingerprint: "f" },
    } = STANDINGS[standing] ?? HOLDS[standing] ?? standing;
    const facts = {
      order: hold ?? {
        action: "apply",
        digest: "d",
        basis: {
          edition: editionOf(
            builtInTypes.read(
              basis === 2 ? source : { ...source, metadata: { uid: "u", generation: basis }, spec: {} },
            ),
            {},
          ),
          replicas: share,
        },
      },
      outcome,
      seen: { copy: { generation: 7, marks: { hub: "us", digest: "d" }, fingerprint, status } },
    };

    return assessShare(
      { source: builtInTypes.read(source), placement, hubId: "us", clusterOf: () => undefined },
      clusters[index],
      absence,
      facts,
    );
  });
  const reading = builtInTypes.read(source);
  return foldStatus(reading, spreadOf(reading, placement.spec, members, now)).status;
}

const fleets = fc.array(fc.constantFrom("done", "done", "done", ...Object.keys(STANDINGS)), {
  minLength: 1,
  maxLength: 4,
});
const settings = { seed: 1, numRuns: 1000 };

const looksRolledOut = ({ replicas, updatedReplicas, availableReplicas }, wanted) =>
  updatedReplicas >= wanted && replicas <= updatedReplicas && availableReplicas >= updatedReplicas;

/** What kubectl, and Argo CD after it, ask of a status once its generation is observed. */
const KUBECTL = {
  Deployment: looksRolledOut,
  StatefulSet: (status, wanted, partition) =>
    status.readyReplicas >= wanted &&
    (partition === undefined
      ? status.currentRevision === status.updateRevision
      : status.updatedReplicas >= wanted - partition),
  DaemonSet: (status) =>
    Math.min(status.updatedNumberScheduled, status.numberAvailable) >= status.desiredNumberScheduled,
};

/** And what kstatus does. */
const KSTATUS = {
  Deployment: (status, wanted) =>
    status.replicas === wanted &&
    looksRolledOut(status, wanted) &&
    conditionOf(status.conditions, "Progressing").reason === "NewReplicaSetAvailable" &&
    conditionOf(status.conditions, "Available").status === "True",
  StatefulSet: (status, wanted, partition) =>
    status.replicas === wanted &&
    KUBECTL.StatefulSet(status, wanted, partition) &&
    (partition !== undefined || status.currentReplicas >= wanted),
  ReplicaSet: (status, wanted) =>
    status.replicas === wanted && Math.min(status.fullyLabeledReplicas, status.availableReplicas) >= wanted,
  DaemonSet: KUBECTL.DaemonSet,
};

const BY_HELM = { "meta.helm.sh/release-name": "shop" };

test.each([
  ...Object.entries(KSTATUS).map(([kind, passes]) => ["kstatus", kind, passes, BY_HELM]),
  ...Object.entries(KUBECTL).flatMap(([kind, passes]) => [
    ["kubectl", kind, passes, {}],
    ["kubectl, with counts scaled,", kind, passes, BY_HELM],
  ]),
])("%s takes a %s for done exactly when it is in every member", (_, kind, passes, annotations) => {
  fc.assert(
    fc.property(
      fleets,
      fc.boolean(),
      fc.constantFrom(1, 2),
      fc.constantFrom(undefined, 0),
      (standings, duplicated, observedGeneration, partition) => {
        const replicas = duplicated ? SHARE : SHARE * standings.length;
        const spec = { updateStrategy: { rollingUpdate: { partition } } };
        const given = { kind, annotations, spec, replicas };
        const status = fold(standings, { ...given, previous: { observedGeneration } });
        expect(status.observedGeneration === 2 && passes(status, replicas, partition)).toBe(
          standings.every((one) => one === "done"),
        );

        const { readyReplicas = 0, availableReplicas = 0, updatedReplicas = 0, currentReplicas = 0 } = status;
        expect(Math.max(readyReplicas, updatedReplicas, currentReplicas)).toBeLessThanOrEqual(
          status.replicas ?? 0,
        );
        expect(availableReplicas).toBeLessThanOrEqual(readyReplicas);
        expect(fold(standings, { ...given, previous: status, now: new Date(5000) })).toEqual(status);
      },
    ),
    settings,
  );
});

test.each([
  [{}, 6],
  [BY_HELM, 2],
  [{ ...BY_HELM, "skerry.dev/counts": "total" }, 6],
  [{ "skerry.dev/counts": "scaled" }, 2],
])("three duplicates of two replicas, with the annotations %j, count as %d", (annotations, count) => {
  expect(fold(["done", "done", "done"], { replicas: 2, annotations })).toMatchObject({
    replicas: count,
    readyReplicas: count,
  });
});

test("a member whose autoscaler runs fewer than its share keeps nobody waiting", () => {
  const fewer = {
    status: { ...done, ...counts(1, 1, 1) },
    outcome: { state: "Applied", digest: "d", fingerprint: "f", replicas: 1 },
  };
  expect(KSTATUS.Deployment(fold(["done", fewer]), 4)).toBe(true);
});

test("a divided StatefulSet is done when each member has updated all above its own partition", () => {
  const part = { status: { ...done, ...counts(2, 1, 2) } };
  const status = fold([part, part], {
    kind: "StatefulSet",
    spec: { updateStrategy: { rollingUpdate: { partition: 1 } } },
  });
  expect(KSTATUS.StatefulSet(status, 4, 1)).toBe(true);
});

test.each([
  ["suspended", "Unknown", "Suspended", true],
  ["edited", "Unknown", "Drifted", false],
  ["held", "False", "Held", false],
])("a copy that is %s shows in Progressing, and stays available", (standing, holds, reason, isDone) => {
  const status = fold(["done", standing], { previous: { observedGeneration: 2 } });
  expect(conditionOf(status.conditions, "Progressing")).toMatchObject({ status: holds, reason });
  expect(conditionOf(status.conditions, "Available").status).toBe("True");
  expect(looksRolledOut(status, 4)).toBe(isDone);
  expect(fold(["done", standing]).observedGeneration).toBe(1);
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
