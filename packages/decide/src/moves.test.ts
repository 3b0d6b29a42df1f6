import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sum } from "./plugins/divide/webster.ts";
import { aSource, DIVIDE, only, podsOf, Story, web, weights } from "./testing.ts";

const EVEN = weights({ a: 1, b: 1, c: 1 });
const FAILOVER = { failover: { after: "60s" } };
const NO_EXECUTE = { spec: { taints: [{ key: "out", effect: "NoExecute" }] } };
const DRAINED = { spec: { drained: true } };

describe("make before break", () => {
  test("replicas leave one by one as their replacements become ready", () => {
    const story = new Story(web(4), weights({ a: 1 }));
    story.ready = { b: undefined };
    expect(story.edit(weights({ b: 1 })).shares).toEqual({ a: 4, b: 4 });
    story.ready = { b: 3 };
    expect(story.wait(1).shares).toEqual({ a: 1, b: 4 });
    story.ready = { b: 4 };
    expect([story.wait(1).shares, story.spec.move]).toEqual([{ b: 4 }, undefined]);
  });

  test("a copy that an override has lowered replaces one for one, until nothing else is to come", () => {
    const story = new Story(web(12), weights({ a: 1 }));
    [story.ready, story.ceilings] = [{ a: 12, b: 0, c: 0 }, { b: 1 }];
    story.edit(weights({ b: 1, c: 1 }));
    story.ready = { a: 12, b: 6, c: 0 };
    expect(story.wait(1).shares).toEqual({ a: 11, b: 6, c: 6 });
    story.ready = { a: 11, b: 6, c: 5 };
    expect(story.wait(1).shares).toEqual({ a: 6, b: 6, c: 6 });
    story.ready = { a: 6, b: 6, c: 6 };
    expect([story.wait(1).shares, story.spec.move]).toEqual([{ b: 6, c: 6 }, undefined]);
  });

  test("whatever overrides lower, a move ends, and never runs fewer replicas than both before and after it", () => {
    const ceiling = fc.option(fc.integer({ min: 1, max: 5 }), { nil: Infinity, freq: 2 });
    const ceilings = fc.record({ a: ceiling, b: ceiling, c: ceiling, d: ceiling });
    const starts = fc.shuffledSubarray("ccccccdddddd".split(""), { minLength: 12 });
    fc.assert(
      fc.property(ceilings, starts, (most, order) => {
        const story = new Story(web(12), weights({ a: 1, b: 1 }), { a: {}, b: {}, c: {}, d: {} });
        const started = { a: 6, b: 6, c: 0, d: 0 };
        const runningIn = (name) => Math.min(started[name], most[name], story.shares[name] ?? 0);
        const readyIn = (name) => (runningIn(name) === most[name] ? story.shares[name] : runningIn(name));
        const total = () => sum(Object.keys(started).map(runningIn));
        const report = () =>
          (story.ready = Object.fromEntries(Object.keys(started).map((one) => [one, readyIn(one)])));

        story.ceilings = most;
        report();
        const totals = [total()];
        story.edit(weights({ c: 1, d: 1 }));
        for (const name of order) {
          started[name]++;
          report();
          story.wait(1);
          totals.push(total());
        }
        expect(story.shares).toEqual({ c: 6, d: 6 });
        expect(Math.min(...totals)).toBe(Math.min(totals[0], totals.at(-1)));
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("a move that is undone costs nothing, and a decrease waits for nobody", () => {
    const story = new Story(web(4), weights({ a: 1 }));
    story.ready = { a: 4, b: 0 };
    expect(story.edit(weights({ b: 1 })).edit(weights({ a: 1 })).shares).toEqual({ a: 4 });
    story.ready = { a: 0 };
    expect(story.scale(1).shares).toEqual({ a: 1 });
  });

  test("replicas that the new members may not take stay in the old ones", () => {
    const story = new Story(web(4), weights({ a: 1 })).edit({
      ...DIVIDE,
      clusters: [{ name: "b", maxReplicas: 3 }],
    });
    expect([story.shares, story.spec.unplaced]).toEqual([{ a: 1, b: 3 }, 1]);
    expect(story.scale(3).shares).toEqual({ b: 3 });
  });

  test("a member is not left for one that keeps its share and runs none of it", () => {
    const story = new Story(web(6), only("a", "b"));
    story.ready = { b: 0 };
    expect(story.edit(weights({ b: 1 })).shares).toEqual({ a: 6, b: 6 });
  });

  test("a member that is undrained half-way keeps what was not replaced", () => {
    const story = new Story(web(6), weights({ a: 1, b: 1 }));
    story.ready = { b: 4 };
    expect(story.set("a", DRAINED).shares).toEqual({ a: 2, b: 6 });
    expect([story.set("a", { spec: {} }).shares, story.spec.move]).toEqual([{ a: 2, b: 4 }, undefined]);
  });

  test("a whole copy waits for its successor, and configuration for the workloads too", () => {
    const story = new Story(aSource("ConfigMap"), only("a"));
    [story.ready, story.needed] = [{ b: undefined }, ["a"]];
    expect(Object.keys(story.edit(only("b")).shares)).toEqual(["a", "b"]);
    story.ready = {};
    expect(Object.keys(story.wait(1).shares)).toEqual(["a", "b"]);
    story.needed = [];
    expect(Object.keys(story.wait(1).shares)).toEqual(["b"]);
  });
});

describe("a member that is away", () => {
  test("keeps its share without failover, and the growth goes to the others", () => {
    const story = new Story(web(6), { ...DIVIDE, avoidDisruption: false }).stop("c").wait(9999);
    expect(story.scale(10).shares).toEqual({ a: 4, b: 4, c: 2 });
    expect(story.stop("a", "b").scale(13).spec.unplaced).toBeUndefined();
  });

  test("loses its replicas after the wait, and its copy when they are ready elsewhere", () => {
    const story = new Story(web(6), { ...EVEN, ...FAILOVER }).stop("c");
    story.ready = { a: 2, b: 2 };
    expect(story.step().recheckAt).toBe(story.now + 60_000);
    expect(story.wait(59).shares).toEqual({ a: 2, b: 2, c: 2 });
    expect([story.wait(1).shares, story.spec.reason]).toEqual([{ a: 3, b: 3, c: 2 }, "FailedOver"]);
    story.ready = {};
    expect([story.wait(1).shares, story.spec.withdrawals]).toMatchObject([
      { a: 3, b: 3 },
      [{ cluster: "c" }],
    ]);
    expect(story.start("c").wait(9999).shares).toEqual({ a: 3, b: 3 });
  });

  test("gets them back when it has been fit for long enough, and each flap starts that afresh", () => {
    const story = new Story(web(6), { ...EVEN, failover: { after: "1s", failbackAfter: "10m" } });
    story.stop("c").wait(1).start("c").wait(599).stop("c").start("c").wait(599);
    expect(story.scale(12).shares).toEqual({ a: 6, b: 6 });
    expect([story.wait(1).shares, story.spec.reason, story.spec.failback]).toEqual([
      { a: 4, b: 4, c: 4 },
      "FailedBack",
      undefined,
    ]);
  });

  test("is the first to lose replicas on a decrease", () => {
    const clusters = [{ name: "a", maxReplicas: 6 }, { name: "b" }];
    expect(
      new Story(web(10), { ...DIVIDE, strategy: "Binpack", clusters }).stop("a").scale(6).shares,
    ).toEqual({ a: 2, b: 4 });
  });

  test.each([DIVIDE, { maxClusters: 1 }])(
    "need not prove itself if its stand-in is lost too, under %j",
    (rules) => {
      const story = new Story(
        web(2),
        { ...rules, failover: { after: "1s", failbackAfter: "1h" } },
        { a: {} },
      );
      expect(story.set("b", {}).stop("a").wait(1).start("a").stop("b").wait(1).shares).toEqual({ a: 2 });
    },
  );

  test("gives a lone copy to a stand-in, and takes it back", () => {
    const story = new Story(web(2), { maxClusters: 1, failover: { after: "1s", failbackAfter: "1m" } });
    const home = story.spec.clusters[0].name;
    expect(story.stop(home).wait(1).shares).not.toHaveProperty(home);
    expect(story.start(home).wait(60).shares).toEqual({ [home]: 2 });
  });

  test.each([
    ["configuration", aSource("ConfigMap"), { maxClusters: 1 }],
    ["a copy that no other member would replace", web(2), {}],
    [
      "replicas that no other member may take",
      web(2),
      { ...DIVIDE, clusters: [{ name: "a" }, { name: "b", maxReplicas: 0 }] },
    ],
  ])("keeps %s", (_, source, policy) => {
    const story = new Story(source, { ...policy, ...FAILOVER });
    const { clusters } = story.spec;
    expect(story.stop(clusters[0].name).wait(9999).spec.clusters).toEqual(clusters);
  });

  test("keeps a workload with claims, unless the policy opts in", () => {
    const source = aSource("Deployment", {
      replicas: 3,
      ...podsOf("1", { volumes: [{ persistentVolumeClaim: {} }] }),
    });
    const story = new Story(source, { ...EVEN, ...FAILOVER }).stop("c").wait(60);
    expect([story.shares, story.spec.warnings]).toEqual([
      { a: 1, b: 1, c: 1 },
      [expect.stringContaining("spec.withClaims")],
    ]);
    expect(story.edit({ ...EVEN, ...FAILOVER, withClaims: "Move" }).shares).not.toHaveProperty("c");
  });
});

describe("while most members are away", () => {
  test("nothing fails over, and the timers start afresh when that ends", () => {
    const story = new Story(web(6), { ...EVEN, ...FAILOVER }).stop("b", "c").wait(9999);
    expect(story.start("b").wait(59).shares).toEqual({ a: 2, b: 2, c: 2 });
    expect(story.wait(1).shares).toEqual({ a: 3, b: 3 });
  });

  test("a taint moves nothing, and a drain does", () => {
    const story = new Story(web(6), EVEN).stop("b", "c");
    expect(story.set("c", NO_EXECUTE).shares).toEqual({ a: 2, b: 2, c: 2 });
    expect(story.set("c", DRAINED).shares).toEqual({ a: 4, b: 2 });
  });
});

describe("eviction", () => {
  test("by NoExecute is at once, or when the toleration runs out", () => {
    expect(new Story(web(6), EVEN).set("c", NO_EXECUTE).spec).toMatchObject({
      reason: "Tainted",
      withdrawals: [{ cluster: "c" }],
    });
    const story = new Story(web(6), { ...EVEN, tolerations: [{ key: "out", tolerationSeconds: 30 }] });
    expect(story.set("c", NO_EXECUTE).wait(29).shares).toEqual({ a: 2, b: 2, c: 2 });
    expect(story.wait(1).shares).toEqual({ a: 3, b: 3 });
  });

  test("by a drain takes duplicates too, but never the last copy, configuration or a DaemonSet", () => {
    const story = new Story(web(2), only("a", "b")).set("a", DRAINED);
    expect(story.shares).toEqual({ b: 2 });
    expect([story.set("b", DRAINED).shares, story.spec.warnings]).toEqual([
      { b: 2 },
      [expect.stringContaining("nowhere else")],
    ]);
    for (const kind of ["ConfigMap", "DaemonSet"]) {
      expect(new Story(aSource(kind), {}).set("a", DRAINED).set("b", NO_EXECUTE).spec.clusters).toHaveLength(
        3,
      );
    }
  });
});

describe("auto-migration", () => {
  const aStory = (free) => {
    const story = new Story(
      web(8),
      { ...weights({ a: 1, b: 1 }), autoMigration: { after: "60s" } },
      { a: { nodes: [16] }, b: { nodes: [free] } },
    );
    story.stuck = { a: { running: 1, since: story.now } };
    return story;
  };

  test("moves the stuck replicas after the wait, and never moves them back by itself", () => {
    const story = aStory(16);
    expect(story.wait(59).shares).toEqual({ a: 4, b: 4 });
    expect([story.wait(1).shares, story.spec.reason]).toEqual([{ a: 1, b: 7 }, "Migrated"]);
    story.stuck = { b: { running: 4, since: story.now } };
    expect(story.wait(9999).shares).toEqual({ a: 1, b: 7 });
  });

  test("leaves them for the autoscaler until somebody has room", () => {
    const story = aStory(4);
    expect(story.wait(60).shares).toEqual({ a: 4, b: 4 });
    expect(story.set("b", { nodes: [6] }).shares).toEqual({ a: 2, b: 6 });
  });

  test("is off unless the policy asks for it", () => {
    expect(
      aStory(16)
        .edit(weights({ a: 1, b: 1 }))
        .wait(9999).shares,
    ).toEqual({ a: 4, b: 4 });
  });
});

describe("a large edit", () => {
  test("of a policy waits for approval, while the workload goes on under the old one", () => {
    const story = new Story(web(6), EVEN);
    story.isLarge = true;
    story.edit(weights({ a: 1 }));
    expect(story.spec).toMatchObject({
      held: "PropagationPolicy shop/p, generation 2",
      policy: { generation: 1, latestGeneration: 2 },
    });

    story.isLarge = false;
    expect(story.scale(9).shares).toEqual({ a: 3, b: 3, c: 3 });
    story.step({ approved: "PropagationPolicy shop/p, generation 1" });
    expect(story.shares).toEqual({ a: 3, b: 3, c: 3 });
    story.step({ approved: story.spec.held });
    expect([story.shares, story.spec.held]).toEqual([{ a: 9 }, undefined]);
  });

  test("of a Cluster waits too, and is forgotten when it is undone", () => {
    const story = new Story(web(6), EVEN);
    story.isLarge = true;
    expect([story.set("c", NO_EXECUTE).shares, story.spec.held]).toEqual([{ a: 2, b: 2, c: 2 }, "Cluster c"]);
    expect(story.set("c", { spec: {} }).spec.held).toBeUndefined();
  });

  test("is not let through by a rebalance", () => {
    const story = new Story(web(6), EVEN);
    story.isLarge = true;
    story.set("c", NO_EXECUTE).step({ rebalance: true });
    expect([story.shares, story.spec.held]).toEqual([{ a: 2, b: 2, c: 2 }, "Cluster c"]);
  });

  test("is approved once, even by a workload whose emptied copy stays", () => {
    const set = aSource("StatefulSet", {
      replicas: 2,
      persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" },
    });
    const story = new Story(set, weights({ a: 1 }));
    story.isLarge = true;
    story.edit(weights({ b: 1 })).step({ approved: story.spec.held });
    expect([story.wait(1).shares, story.spec.held]).toEqual([{ a: 0, b: 2 }, undefined]);
  });

  test("is not what a drain or a fail-over is", () => {
    const story = new Story(web(6), { ...EVEN, ...FAILOVER });
    story.isLarge = true;
    expect(story.set("b", DRAINED).stop("c").wait(60).shares).toEqual({ a: 6 });
  });
});

describe("a workload that may not move", () => {
  const set = (replicas, more) =>
    aSource("StatefulSet", { replicas, volumeClaimTemplates: [{}], ...podsOf("1"), ...more });
  const anchored = set(6, { persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } });
  const inRegion = (region) => ({ labels: { region } });

  test.each([
    { clusters: [{ name: "a", maxReplicas: 1 }, { name: "b" }] },
    { clusters: [{ name: "a", minReplicas: 5 }, { name: "b" }] },
    { maxClusters: 1 },
  ])("loses no claim to %j", (edit) => {
    expect(new Story(anchored, DIVIDE, { a: {}, b: {} }).edit({ ...DIVIDE, ...edit }).shares).toEqual({
      a: 3,
      b: 3,
    });
  });

  test("is not swapped for a new domain, dropped for a label, or drawn on for a new member's minimum", () => {
    const spread = { maxClusters: 2, spread: [{ topologyKey: "region", minDomains: 2 }] };
    const story = new Story(set(2), spread, { a: inRegion("eu"), b: inRegion("us") });
    expect(story.set("b", inRegion("eu")).set("c", inRegion("us")).set("a", { labels: {} }).shares).toEqual({
      a: 2,
      b: 2,
    });

    const clusters = [{ name: "a" }, { name: "b", minReplicas: 2 }];
    expect(new Story(set(4), { ...DIVIDE, clusters }, { a: {} }).set("b", {}).scale(5).shares).toEqual({
      a: 4,
      b: 1,
    });
  });

  test("is not replaced when its member is unjoined, and is whole again when that joins", () => {
    const lone = new Story(set(2), { maxClusters: 1 }, { a: {} }).set("b", {}).unjoin("a");
    expect([lone.shares, lone.spec.frozen.reason]).toEqual([{}, "MemberLeft"]);
    expect(lone.set("a", {}).shares).toEqual({ a: 2 });

    const divided = new Story(anchored, DIVIDE, { a: {}, b: {} }).unjoin("a");
    expect([divided.shares, divided.spec.warnings]).toEqual([
      { b: 3 },
      [expect.stringContaining("unjoined a")],
    ]);
    expect(divided.set("a", {}).shares).toEqual({ a: 3, b: 3 });
  });

  test("because it is pinned outlasts a lower maxClusters", () => {
    const pinned = { ...DIVIDE, pinned: true };
    expect(new Story(web(6), pinned).edit({ ...pinned, maxClusters: 1 }).shares).toEqual({
      a: 2,
      b: 2,
      c: 2,
    });
  });
});
