/** What must hold through any history of edits, outages and scaling. The two variables allow a longer search. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { replicasIn } from "./shares.ts";
import { aSource, podsOf, Story } from "./testing.ts";

const settings = {
  seed: Number(process.env.SKERRY_TEST_SEED ?? 1),
  numRuns: Number(process.env.SKERRY_TEST_RUNS ?? 300),
};
const NAMES = ["a", "b", "c", "d"];
const name = fc.constantFrom(...NAMES);
const some = (fields) => fc.record(fields, { requiredKeys: [] });

const entries = fc
  .tuple(
    ...NAMES.map(() =>
      some({ weight: fc.nat(3), minReplicas: fc.nat(2), maxReplicas: fc.integer({ min: 2, max: 8 }) }),
    ),
  )
  .chain((all) =>
    fc.shuffledSubarray(
      all.map((entry, index) => ({ name: NAMES[index], ...entry })),
      { minLength: 1 },
    ),
  );

const policy = fc
  .tuple(
    fc.constantFrom("Divide", "Divide", "Divide", "Duplicate"),
    some({
      strategy: fc.constantFrom("Spread", "Binpack", "Compact"),
      clusters: entries,
      avoidDisruption: fc.boolean(),
      maxClusters: fc.integer({ min: 2, max: 3 }),
      spread: fc.constant([{ topologyKey: "region", minDomains: 2 }]),
      failover: fc.constantFrom({ after: "10s" }, { after: "10s", failbackAfter: "20s" }),
      autoMigration: fc.constant({ after: "10s" }),
      pinned: fc.constantFrom(false, false, true),
      withClaims: fc.constantFrom("Stay", "Move"),
    }),
  )
  .map(([mode, rest]) => ({ mode, ...rest }));

const nodes = fc.array(fc.nat(8), { maxLength: 2 });
const memberSpec = fc.constantFrom(
  {},
  { drained: true },
  ...["NoSchedule", "NoExecute"].map((effect) => ({ taints: [{ key: "k", effect }] })),
);
const act = (label, ...args) => fc.tuple(fc.constant(label), ...args);
const event = fc.oneof(
  act("scale", fc.nat(20)),
  act("edit", fc.option(policy, { nil: undefined, freq: 10 })),
  act("stop", name),
  act("start", name),
  act("wait", fc.constantFrom(5, 30)),
  act("set", name, fc.oneof(fc.record({ nodes }), fc.record({ spec: memberSpec }))),
  act("ready", name, fc.nat(6)),
  act("stuck", name, fc.nat(3)),
  act("rebalance"),
);

const beginning = fc.record({
  replicas: fc.nat(20),
  policy,
  rooms: fc.tuple(nodes, nodes, nodes, nodes),
  hasClaims: fc.boolean(),
});

function begin({ replicas, policy: spec, rooms, hasClaims }) {
  const source = aSource(hasClaims ? "StatefulSet" : "Deployment", {
    replicas,
    ...podsOf("1"),
    volumeClaimTemplates: [{}],
  });
  const members = NAMES.map((member, index) => [
    member,
    { nodes: rooms[index], labels: { region: index < 2 ? "eu" : "us" } },
  ]);
  return new Story(source, spec, Object.fromEntries(members));
}

function happen(story, [label, ...args]) {
  if (label === "stuck") story.stuck[args[0]] = { running: args[1], since: story.now };
  // Only replicas that were sent can be stuck.
  for (const member of NAMES)
    if (!(story.target[member] > story.stuck[member]?.running)) delete story.stuck[member];

  if (label === "ready") story.ready[args[0]] = args[1];
  else if (label !== "stuck" && label !== "rebalance") return story[label](...args);
  return story.step({ rebalance: label === "rebalance" });
}

const always = (check, events = event) =>
  fc.assert(
    fc.property(beginning, fc.array(events, { maxLength: 10 }), (start, history) => {
      const story = begin(start);
      for (const step of history) {
        const before = { spec: story.spec, shares: story.shares, target: story.target };
        happen(story, step);
        // An object that was never placed loses its Placement along with its policy.
        if (!story.spec) expect(before.shares).toEqual({});
        else check(story, { ...before, spec: before.spec ?? { clusters: [] } }, step);
      }
    }),
    settings,
  );

const isDivided = ({ spec }) => !spec.frozen && spec.policy?.rules.mode === "Divide";

test("a decision is stable when fed its own result", () => {
  always((story) => {
    const { spec, members } = story;
    const again = story.wait(0).spec;
    // A member that is away and has just been given a copy is only now judged as one that holds it.
    const isCalm = spec.clusters.every((share) => members[share.name].awaySince === undefined);
    expect(again).toEqual(isCalm ? spec : { ...spec, warnings: again.warnings });
    expect(story.wait(0).spec).toEqual(again);
  });
});

test("every replica is placed or reported, within its member's maximum", () => {
  always((story) => {
    if (!isDivided(story)) return;
    const { spec, target, source } = story;
    expect(replicasIn(spec.move?.target ?? spec.clusters) + (spec.unplaced ?? 0)).toBe(source.spec.replicas);
    for (const entry of spec.policy.rules.clusters ?? []) {
      const isExcused = spec.warnings?.some((warning) => warning.includes("stays beyond a maxReplicas"));
      expect(isExcused || (target[entry.name] ?? 0) <= (entry.maxReplicas ?? Infinity)).toBe(true);
    }
  });
});

test("no copy is lost track of, and the last is never withdrawn", () => {
  always(({ spec }, before) => {
    const held = spec.clusters.map((share) => share.name);
    const withdrawn = (spec.withdrawals ?? []).map(({ cluster }) => cluster);
    expect([...held, ...withdrawn]).toEqual(expect.arrayContaining(Object.keys(before.shares)));
    expect(held.filter((member) => withdrawn.includes(member))).toEqual([]);
    expect(held.length).toBeGreaterThanOrEqual(Math.min(1, before.spec.clusters.length));
  });
});

test("no move takes away a ready replica before another is ready in its place", () => {
  always((story, before, [label]) => {
    if (["scale", "edit"].includes(label) || !isDivided(story) || !isDivided(before)) return;
    const serving = (shares) =>
      NAMES.filter((member) => story.members[member].awaySince === undefined)
        .map((member) => Math.min(shares[member] ?? 0, story.ready[member] ?? Infinity))
        .reduce((sum, count) => sum + count, 0);
    const atRest = serving(before.target) === replicasIn(before.spec.clusters) && !before.spec.move;
    if (atRest && !story.spec.unplaced)
      expect(serving(story.shares)).toBeGreaterThanOrEqual(
        Math.min(serving(before.shares), story.source.spec.replicas),
      );
  });
});

test("under avoidDisruption, growth takes no replica away, a decrease adds none, and room moves nothing", () => {
  const calm = fc.oneof(act("scale", fc.nat(20)), act("set", name, fc.record({ nodes })));
  always((story, before) => {
    if (!isDivided(story) || !isDivided(before)) return;
    const { avoidDisruption, clusters = [], spread } = story.spec.policy.rules;
    if (!avoidDisruption || spread || clusters.some(({ minReplicas }) => minReplicas)) return;
    const direction = Math.sign(replicasIn(story.spec.clusters) - replicasIn(before.spec.clusters));
    for (const member of NAMES) {
      expect([0, direction]).toContain(Math.sign((story.target[member] ?? 0) - (before.target[member] ?? 0)));
    }
  }, calm);
});

test("a workload that deletes the claims of lost replicas loses only as many as it is scaled down by", () => {
  const anchored = {
    volumeClaimTemplates: [{}],
    persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" },
  };
  const divided = policy.map((spec) => ({ ...spec, mode: "Divide" }));
  const events = fc.oneof(
    event.filter(([label]) => label !== "edit"),
    act("edit", divided),
    act("unjoin", name),
  );
  fc.assert(
    fc.property(fc.nat(20), divided, fc.array(events, { maxLength: 10 }), (replicas, spec, history) => {
      const members = NAMES.map((member, index) => [member, { labels: { region: `r${index % 2}` } }]);
      const story = new Story(
        aSource("StatefulSet", { replicas, ...anchored }),
        spec,
        Object.fromEntries(members),
      );
      const everywhere = () => [...story.spec.clusters, ...(story.spec.departed ?? [])];
      for (const step of history) {
        const before = everywhere();
        happen(story, step);
        const lost = before.map((share) =>
          Math.max(0, share.replicas - (everywhere().find((now) => now.name === share.name)?.replicas ?? 0)),
        );
        expect(lost.reduce((sum, count) => sum + count, 0)).toBeLessThanOrEqual(
          Math.max(0, replicasIn(before) - story.source.spec.replicas),
        );
      }
    }),
    settings,
  );
});

test("a first division overcommits no member while another that it may use has room", () => {
  fc.assert(
    fc.property(beginning, fc.constantFrom("Spread", "Binpack", "Compact"), (start, strategy) => {
      const { spec, target } = begin({ ...start, policy: { mode: "Divide", strategy } });
      const rooms = start.rooms.map((room) => room.reduce((sum, cpu) => sum + cpu, 0));
      const spare = NAMES.some((member, index) => (target[member] ?? 0) < rooms[index]);
      const over = NAMES.some((member, index) => (target[member] ?? 0) > rooms[index]);
      expect(spare && over).toBe(false);
      expect(spec.beyondRoom !== undefined).toBe(over);
    }),
    settings,
  );
});
