import { Policy } from "@skerry/api";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bind } from "./bind.ts";
import { decide } from "./decide.ts";

const stored = { uid: "u", resourceVersion: "1", generation: 1 };
const aSource = (kind, spec, metadata = {}) => ({
  apiVersion: ["Deployment", "StatefulSet"].includes(kind) ? "apps/v1" : "v1",
  kind,
  metadata: { namespace: "shop", name: "web", ...stored, ...metadata },
  spec,
});
const web = (replicas, metadata) => aSource("Deployment", { replicas }, metadata);
const aPolicy = (spec, name = "p", namespace = "shop") =>
  Policy.parse({
    apiVersion: "skerry.dev/v1alpha1",
    kind: namespace ? "PropagationPolicy" : "ClusterPropagationPolicy",
    metadata: { name, namespace, ...stored },
    spec: { resourceSelectors: [{}], ...spec },
  });
/** A name in capitals is a member that is away. */
const aFleet = (names) =>
  names.split("").map((name) => ({
    metadata: { name: name.toLowerCase(), labels: { name: name.toLowerCase() } },
    status: { conditions: [{ type: "Ready", status: name === name.toLowerCase() ? "True" : "False" }] },
  }));
const next = (previous, source, spec, fleet = "abc") =>
  decide({
    source,
    previous,
    policies: spec ? [aPolicy(spec)] : [],
    fleet: aFleet(fleet),
    withdrawalId: "id",
  });
const shares = (spec) => Object.fromEntries(spec.clusters.map(({ name, replicas }) => [name, replicas]));
const only = (...names) => ({ clusters: names.map((name) => ({ name })) });
const DIVIDE = { mode: "Divide" };

describe("binding", () => {
  const source = web(1, { labels: { tier: "front" } });
  const selecting = (selector, name, more) => aPolicy({ resourceSelectors: [selector], ...more }, name);
  const ranked = [
    aPolicy({ priority: 1 }, "z-priority"),
    selecting({ name: "web" }, "y-name"),
    selecting({ kind: "Deployment", labelSelector: { matchLabels: { tier: "front" } } }, "x-labels"),
    selecting({ apiVersion: "apps/v1beta2", kind: "Deployment" }, "w-kind"),
    aPolicy({}, "b"),
    aPolicy({}, "c"),
    aPolicy({}, "a-cluster-scoped", ""),
  ];

  test("goes by priority, exactness, scope and name, in whatever order the policies come", () => {
    fc.assert(
      fc.property(fc.shuffledSubarray(ranked, { minLength: 1 }), (policies) => {
        expect(bind(source, policies).policy).toBe(ranked.find((policy) => policies.includes(policy)));
      }),
      { seed: 1 },
    );
  });

  test("needs every field of a selector to match", () => {
    const misses = [{ kind: "Deployment", name: "db" }, { apiVersion: "v1" }, { namespace: "other" }];
    expect(bind(source, [aPolicy({ resourceSelectors: misses })])).toEqual({ kind: "unbound" });
  });

  test("follows the label past every selector, even to a policy that does not exist", () => {
    const naming = (name) => web(1, { labels: { "skerry.dev/propagation-policy": name } });
    expect(bind(naming("c"), ranked).policy.metadata.name).toBe("c");
    expect(bind(naming("a-cluster-scoped"), ranked).policy.kind).toBe("ClusterPropagationPolicy");
    expect(bind(naming("typo"), ranked)).toEqual({ kind: "missing", name: "typo" });
  });
});

describe("a decision", () => {
  const running = next(undefined, web(6), DIVIDE);

  test("is not made for an object that nothing binds, and is for any namespace", () => {
    expect(next(undefined, web(6), undefined)).toBeUndefined();
    expect(next(undefined, aSource("Namespace"), only("a")).clusters).toHaveLength(3);
  });

  test("duplicates by default, and under Divide what has no replicas", () => {
    expect(shares(next(undefined, web(6), {}))).toEqual({ a: 6, b: 6, c: 6 });
    expect(next(undefined, aSource("Service"), DIVIDE).clusters).toEqual([
      { name: "a" },
      { name: "b" },
      { name: "c" },
    ]);
  });

  test.each([
    ["its policy is gone", undefined, "NoPolicy"],
    [
      "the selector matches no member",
      { clusterSelector: { matchLabels: { name: "typo" } } },
      "NoClusterFits",
    ],
    ["the list names no member", only("typo"), "NoClusterFits"],
    ["no member may take a replica", { ...DIVIDE, clusters: [{ name: "a", weight: 0 }] }, "NoClusterFits"],
  ])("freezes when %s", (_, spec, reason) => {
    expect(next(running, web(9), spec)).toEqual({
      ...running,
      frozen: { reason, message: expect.any(String) },
    });
  });

  test("withdraws the copy that it moves, and takes that back if the member is chosen again", () => {
    const moved = next(running, web(6), { ...DIVIDE, ...only("a", "b") });
    expect(shares(moved)).toEqual({ a: 3, b: 3 });
    expect(moved.withdrawals).toEqual([{ cluster: "c", action: "Delete", id: "id" }]);
    expect(next(moved, web(6), DIVIDE)).toEqual(running);
  });

  test("never withdraws a claim, or a workload that is scaled to zero", () => {
    const claim = aSource("PersistentVolumeClaim");
    const moved = next(next(undefined, claim, only("a")), claim, only("b"));
    expect([Object.keys(shares(moved)), moved.withdrawals]).toEqual([["a", "b"], undefined]);
    expect(shares(next(running, web(0), DIVIDE))).toEqual({ a: 0, b: 0, c: 0 });
  });

  test("nor a StatefulSet that would take its claims with it", () => {
    const set = aSource("StatefulSet", { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } });
    const moved = next(next(undefined, set, only("a")), set, only("b"));
    expect(moved).toMatchObject({
      withdrawals: undefined,
      warnings: [expect.stringContaining("stays in a")],
    });
  });

  test("leaves the share of a member that is away as it is, and gives the growth to the others", () => {
    expect(next(running, web(6), DIVIDE, "abC")).toEqual(running);
    expect(shares(next(running, web(10), DIVIDE, "abC"))).toEqual({ a: 4, b: 4, c: 2 });
    expect(shares(next(running, web(9), DIVIDE, "ABC"))).toEqual({ a: 3, b: 3, c: 3 });
  });

  test("replaces the replicas of a member that left without withdrawing them, and counts them on its return", () => {
    const left = next(running, web(6), DIVIDE, "ab");
    expect([shares(left), left.withdrawals]).toEqual([{ a: 3, b: 3 }, undefined]);
    expect(next(left, web(6), DIVIDE)).toEqual(running);
  });

  test("moves replicas when the weights are edited", () => {
    const clusters = [{ name: "a", weight: 4 }, { name: "b" }, { name: "c" }];
    expect(shares(next(running, web(6), { ...DIVIDE, clusters }))).toEqual({ a: 4, b: 1, c: 1 });
  });

  test("says what it could not honour", () => {
    const clusters = [{ name: "a", maxReplicas: 2 }, { name: "typo" }];
    expect(next(undefined, web(6), { ...DIVIDE, clusters })).toMatchObject({
      unplaced: 4,
      warnings: [expect.stringContaining("typo")],
    });
    expect(next(undefined, aSource("StatefulSet", { replicas: 3 }), DIVIDE).frozen.reason).toBe(
      "NotDivisible",
    );
  });

  test("spreads workloads of one replica", () => {
    const homes = Array.from(
      { length: 90 },
      (_, index) => next(undefined, web(1, { name: `w${index}` }), DIVIDE).clusters[0].name,
    );
    for (const name of "abc") expect(homes.filter((home) => home === name).length).toBeGreaterThan(20);
  });

  test("through any history, is stable when fed its own result, and loses track of no copy", () => {
    const entry = (name) =>
      fc.record(
        {
          name: fc.constant(name),
          weight: fc.nat(3),
          minReplicas: fc.nat(2),
          maxReplicas: fc.integer({ min: 2, max: 8 }),
        },
        { requiredKeys: ["name"] },
      );
    const clusters = fc
      .tuple(entry("a"), entry("b"), entry("c"))
      .chain((all) => fc.subarray(all, { minLength: 1 }));
    const spec = fc.record(
      { mode: fc.constantFrom("Divide", "Divide", "Duplicate"), avoidDisruption: fc.boolean(), clusters },
      { requiredKeys: ["mode"] },
    );
    const step = fc.tuple(
      fc.nat(20),
      fc.option(spec, { nil: undefined }),
      fc.constantFrom("abc", "abc", "abC", "Abc", "ab", "c", ""),
    );
    fc.assert(
      fc.property(fc.array(step, { maxLength: 6 }), (steps) => {
        let previous = running;
        for (const [replicas, rules, fleet] of steps) {
          const decided = next(previous, web(replicas), rules, fleet);
          expect(next(decided, web(replicas), rules, fleet)).toEqual(decided);
          const tracked = [...decided.clusters, ...(decided.departed ?? [])].map(({ name }) => name);
          const withdrawn = (decided.withdrawals ?? []).map(({ cluster }) => cluster);
          expect([...tracked, ...withdrawn]).toEqual(
            expect.arrayContaining(previous.clusters.map(({ name }) => name)),
          );
          expect(tracked.filter((name) => withdrawn.includes(name))).toEqual([]);
          previous = decided;
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
