import fc from "fast-check";
import { expect, test } from "vitest";
import { Census } from "./census.ts";
import { keepLedger } from "./ledger.ts";
import { podFactsOf } from "./pod-facts.ts";

const WEB = "StatefulSet.apps/shop/web";

function pod(uid, { node, cpu = 1, owner = {}, labels, terminating, stuck }: Record<string, never> = {}) {
  const ownerReferences = [
    { apiVersion: "apps/v1", kind: "StatefulSet", name: "web", controller: true, ...owner },
  ];
  const unschedulable = { type: "PodScheduled", status: "False", reason: "Unschedulable" };
  return {
    metadata: {
      uid,
      namespace: "shop",
      labels,
      ownerReferences,
      deletionTimestamp: terminating ? "now" : undefined,
    },
    spec: { nodeName: node, containers: [{ resources: { requests: { cpu } } }] },
    status: {
      conditions: stuck ? [{ ...unschedulable, lastTransitionTime: new Date(stuck).toISOString() }] : [],
    },
  };
}

function censusOf(pods) {
  const census = new Census();
  for (const each of pods) census.set(each);
  return census;
}

test.each([
  [{ kind: "ReplicaSet", name: "web-5d4f" }, "5d4f", "Deployment.apps/shop/web"],
  [{ kind: "ReplicaSet", name: "web-5d4f" }, undefined, "ReplicaSet.apps/shop/web-5d4f"],
  [{ kind: "ReplicaSet" }, "5d4f", "ReplicaSet.apps/shop/web"],
  [{ apiVersion: "batch/v1", kind: "Job" }, undefined, "Job.batch/shop/web"],
  [{ apiVersion: "v1", kind: "ReplicationController" }, undefined, "ReplicationController/shop/web"],
  [{ apiVersion: "apps.kruise.io/v1beta1" }, undefined, ""],
  [{ controller: false }, undefined, ""],
])("a pod of %j with the hash %s belongs to %j", (owner, hash, workload) => {
  expect(podFactsOf(pod("a", { owner, labels: { "pod-template-hash": hash } })).workload).toBe(workload);
});

test("a terminating pod takes up room and is no replica, and a pending one takes up none", () => {
  const census = censusOf([
    pod("a", { node: "n", cpu: 1 }),
    pod("b", { node: "n", cpu: 2, terminating: true }),
    pod("c", { stuck: 5000 }),
    pod("d", { stuck: 3000 }),
    pod("e", { stuck: 1000, terminating: true }),
    pod("f"),
  ]);
  expect(census.usedOn(new Set(["n"])).get("n")).toEqual({ cpu: 3000, pods: 2 });
  expect(census.talliesOf(new Set([WEB])).get(WEB)).toEqual({
    type: "tally",
    bound: 1,
    unschedulable: 2,
    stuckSince: 3000,
    nodes: { n: { cpu: 1000, pods: 1 } },
  });
});

test("after any history it equals a fresh count, and has named every record that changed", () => {
  const step = fc.record({
    uid: fc.constantFrom("a", "b", "c"),
    gone: fc.boolean(),
    node: fc.constantFrom(undefined, "m", "n"),
    cpu: fc.nat(2),
    owner: fc.constantFrom({ name: "web" }, { name: "db" }),
    terminating: fc.boolean(),
    stuck: fc.constantFrom(0, 1000),
  });
  const records = (census) =>
    Object.fromEntries([
      ...[...census.usedOn(new Set(["m", "n"]))].map(([node, used]) => [`node/Node//${node}`, used]),
      ...census
        .workloads()
        .map((key) => [`tally/${key}`, census.talliesOf(new Set([key])).get(key) ?? "leaked"]),
    ]);
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
      const [census, alive, published] = [new Census(), new Map(), {}];
      for (const { uid, gone, ...shape } of steps) {
        const touched = gone ? census.delete(pod(uid)) : census.set(pod(uid, shape));
        if (gone) alive.delete(uid);
        else alive.set(uid, pod(uid, shape));
        for (const key of touched) published[key] = records(census)[key];
      }
      expect(published).toEqual(records(censusOf(alive.values())));
    }),
    { seed: 1 },
  );
});

test("a list that fails half-way is never shown", async () => {
  const present = (uid) => ({ type: "present", object: pod(uid, { node: "n" }) });
  const [listing, listed, failed] = ["listing", "listed", "failed"].map((type) => ({ type }));
  let shown;
  const seen = [];
  async function* history() {
    for (const event of [
      listing,
      present("a"),
      present("b"),
      listed,
      listing,
      present("a"),
      failed,
      listing,
      present("c"),
      listed,
    ]) {
      yield event;
      seen.push(shown?.usedOn(new Set(["n"])).get("n").pods);
    }
  }
  await keepLedger(history(), {
    open: () => new Census(),
    listed: (census) => (shown = census),
    touched: () => expect.unreachable(),
    failed() {},
  });
  expect(seen.slice(3)).toEqual([2, 2, 2, 2, 2, 2, 1]);
});
