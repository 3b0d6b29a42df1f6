import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dataClaimsOf } from "../plane/names.ts";
import { aTenant } from "../testing.ts";
import { advance } from "./advance.ts";
import { firstLedger } from "./ledger.ts";
import { objectionTo } from "./objection.ts";
import { minorOf } from "./skew.ts";
import { advanceVouched } from "./vouch.ts";

const START = Date.UTC(2030, 0, 1);
const world = ({ stuck = /^$/, hours = 0, kubelets = [], hasBegun = false } = {}) => ({
  isDone: (name) => !stuck.test(name),
  endOf: () => undefined,
  isUp: (name) => !stuck.test(name),
  hasBegun: (name) => hasBegun || !stuck.test(name),
  isGone: () => false,
  kubelets,
  now: new Date(START + hours * 3_600_000),
});

function settle(tenant, ledger, seen = world(), each = () => {}) {
  for (let round = 0; round < 100; round++) {
    const next = advance(tenant, ledger, seen);
    if (next.ledger === ledger) return next;
    each(ledger, next);
    ledger = next.ledger;
  }
  throw new Error("the ledger does not come to rest");
}
const running = (spec) => settle(aTenant(spec), firstLedger(aTenant(spec).spec)).ledger;
const names = ({ snapshots }) => snapshots.map(({ name }) => name);

test("an upgrade waits for its snapshot, and the controllers for the API servers", () => {
  const next = aTenant({ version: "v1.34.0" });
  const saving = settle(next, running({ version: "v1.33.4" }), world({ stuck: /snapshot/ }));
  expect(saving).toMatchObject({ ledger: { target: "v1.33.4" }, due: { reason: "Upgrading" } });
  const rolling = settle(next, saving.ledger, world({ stuck: /api-server/ }));
  expect(rolling.ledger).toMatchObject({ target: "v1.34.0", version: "v1.33.4" });
  expect(settle(next, rolling.ledger)).toMatchObject({ ledger: { version: "v1.34.0" }, due: undefined });
});

test("a version whose image does not exist can be corrected, or taken back", () => {
  const typo = settle(
    aTenant({ version: "v1.34.99" }),
    running({ version: "v1.33.4" }),
    world({ stuck: /api-server/ }),
  ).ledger;
  for (const version of ["v1.34.3", "v1.33.4"])
    expect(settle(aTenant({ version }), typo, world({ stuck: /api-server/ })).ledger.target).toBe(version);
});

test.each([
  ["v1.35.0", [], "VersionSkipped"],
  ["v1.32.9", [], "Downgrade"],
  ["v1.34.0", [{ machine: "old", version: "v1.30.1" }], "KubeletSkew"],
])("%s is refused, and changes nothing", (version, kubelets, reason) => {
  const ledger = running({ version: "v1.33.4" });
  expect(advance(aTenant({ version }), ledger, world({ kubelets }))).toMatchObject({
    ledger,
    due: { reason },
  });
});

test("an upgrade cannot be taken back once one API server has served it", () => {
  const halfway = world({ stuck: /api-server/, hasBegun: true });
  const { ledger } = settle(aTenant({ version: "v1.34.0" }), running({ version: "v1.33.4" }), halfway);
  expect(settle(aTenant({ version: "v1.33.4" }), ledger, halfway).due.reason).toBe("Downgrade");
});

test("a restore waits for a snapshot that is asked for with it, and a wish that comes back is not carried out again", () => {
  const wish = (snapshot) => aTenant({ snapshots: { take: ["a", "b"] }, restore: { snapshot } });
  const waiting = settle(
    wish("a"),
    running({ snapshots: { take: ["a"] } }),
    world({ stuck: /snapshot-2/ }),
  ).ledger;
  expect(waiting.era).toBe(1);
  const twice = settle(wish("b"), settle(wish("a"), waiting).ledger).ledger;
  expect(settle(wish("a"), twice).ledger).toMatchObject({ era: 3, discarded: [] });
});

test("the snapshot from before an upgrade is the way back to its version", () => {
  const upgraded = settle(aTenant({ version: "v1.34.0" }), running({ version: "v1.33.4" })).ledger;
  const back = aTenant({ version: "v1.33.4", restore: { snapshot: names(upgraded)[0] } });
  expect(settle(back, upgraded).ledger).toMatchObject({
    version: "v1.33.4",
    era: 2,
    discarded: [],
  });
});

test("a schedule keeps the latest, and drops one only when its successor is complete", () => {
  const tenant = aTenant({ snapshots: { every: "1h", keep: 2 } });
  let ledger = running(tenant.spec);
  for (const hours of [1, 1.5, 2]) ledger = settle(tenant, ledger, world({ hours })).ledger;
  expect(names(ledger)).toEqual(["scheduled-2", "scheduled-3"]);
  expect(names(settle(tenant, ledger, world({ hours: 9, stuck: /snapshot/ })).ledger)).toHaveLength(3);
});

test("a snapshot goes when its own tenant stops listing it, and not when a namesake never does", () => {
  const ledger = running({ snapshots: { take: ["good"] } });
  expect(settle(aTenant(), ledger).ledger).toMatchObject({ snapshots: [], discarded: ["snapshot-1"] });
  expect(names(settle(aTenant({}, "another"), ledger).ledger)).toEqual(["good"]);
});

test("whatever is asked, the ledger comes to rest, skips no version, and discards nothing that is in use", () => {
  const snapshot = fc.constantFrom("a", "b", "upgrade-1", "scheduled-2");
  const edit = fc.record({
    version: fc.constantFrom("v1.32.1", "v1.33.0", "v1.33.4", "v1.34.3", "v1.35.0"),
    snapshots: fc.record({
      take: fc.uniqueArray(snapshot),
      every: fc.constantFrom(undefined, "1h"),
      keep: fc.constant(1),
    }),
    restore: fc.option(fc.record({ snapshot, id: fc.constantFrom("1", "2") }), { nil: undefined }),
    stuck: fc.constantFrom(/^$/, /^$/, /snapshot/, /restore/, /api-server/, /scheduler/),
  });
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 12 }), (edits) => {
      let ledger = running({ version: "v1.33.0" });
      for (const [hours, { stuck, ...spec }] of edits.entries())
        ledger = settle(aTenant(spec), ledger, world({ stuck, hours }), (before, { ledger: after }) => {
          expect([0, 1]).toContain(minorOf(after.target) - minorOf(after.version));
          if (after.era === before.era)
            expect([0, 1]).toContain(minorOf(after.version) - minorOf(before.version));
          const eras = [after.era, before.era, after.restoring?.era].filter(Boolean);
          const inUse = [
            ...eras.flatMap((era) => dataClaimsOf(era, 1)),
            ...after.snapshots.map(({ claim }) => claim),
            after.restoring?.claim,
          ];
          expect(after.discarded.filter((claim) => inUse.includes(claim))).toEqual([]);
          expect(new Set(names(after)).size).toBe(after.snapshots.length);
        }).ledger;
    }),
    { seed: 13, numRuns: 250 },
  );
});

test.each([
  [{ podRanges: ["10.0.0.0"] }, "is no range"],
  [{ podRanges: ["10.0.0.0/26"] }, "from /8 to /24"],
  [{ serviceRanges: ["fd00::/112"] }, "one range for each IP family"],
  [{ expose: { addresses: ["api.example.test:6443"] } }, "without a port"],
  [{ etcd: { replicas: 3 } }, "etcd.replicas 1"],
])("%j is objected to", (spec, cause) => {
  expect(objectionTo(aTenant(spec).spec, running({})).message).toContain(cause);
});

test("a snapshot records why it was taken, where it is, what wrote it and when", () => {
  const spec = { version: "v1.33.4", snapshots: { take: ["good"], every: "1h" } };
  const { ledger } = settle(aTenant({ ...spec, version: "v1.34.0" }), running(spec));
  const taken = { version: "v1.33.4", takenAt: "2030-01-01T00:00:00Z" };
  expect(ledger.snapshots).toEqual([
    { name: "good", cause: "Asked", claim: "snapshot-1", ...taken },
    { name: "scheduled-2", cause: "Schedule", claim: "snapshot-2", ...taken },
    { name: "upgrade-3", cause: "Upgrade", claim: "snapshot-3", ...taken },
  ]);
});

test("the same snapshot is restored again for a new id, and only then", () => {
  const snapshots = { take: ["good"] };
  let ledger = running({ snapshots });
  const eraAfter = (id) =>
    (ledger = settle(aTenant({ snapshots, restore: { snapshot: "good", id } }), ledger).ledger).era;
  expect([undefined, undefined, "again", "again"].map(eraAfter)).toEqual([2, 2, 3, 3]);
});

describe("a tenant whose etcd has started from nothing", () => {
  const spec = { version: "v1.33.4", snapshots: { take: ["good"], every: "1h", keep: 1 } };
  const blank = { ...running(spec), identity: "first", isBlank: true };

  test("takes no snapshot, which would push out a good one", () => {
    expect(settle(aTenant(spec), blank, world({ hours: 9 })).ledger).toBe(blank);
  });

  test("never offers the snapshot that was under way, and does not delete it", () => {
    const saving = settle(aTenant(spec), running(spec), world({ hours: 9, stuck: /snapshot/ })).ledger;
    const after = settle(aTenant(spec), { ...saving, isBlank: true }, world({ hours: 9 })).ledger;
    expect(names(saving)).toHaveLength(3);
    expect([after.snapshots, after.discarded]).toEqual([blank.snapshots, []]);
  });

  test("begins no upgrade, and says that its data is lost", () => {
    expect(settle(aTenant({ ...spec, version: "v1.34.0" }), blank)).toMatchObject({
      ledger: { target: "v1.33.4" },
      due: { reason: "DataLost" },
    });
  });

  test("is whole again after a restore, which waits for no snapshot of the blank data", () => {
    const tenant = aTenant({ ...spec, snapshots: { take: ["good", "last"] }, restore: { snapshot: "good" } });
    expect(settle(tenant, blank).ledger).toMatchObject({ era: 2, identity: undefined, isBlank: undefined });
  });
});

describe("a tenant whose API does not say whether its data is whole", () => {
  const spec = { version: "v1.33.4", snapshots: { take: ["good"], every: "1h", keep: 1 } };
  const start = running(spec);
  const taken = ({ snapshots }) => names({ snapshots: snapshots.filter(({ takenAt }) => takenAt) });

  async function settleWith(data, ledger, edit = {}, hours = 9) {
    const tenant = aTenant({ ...spec, ...edit });
    for (let round = 0; round < 100; round++) {
      const next = await advanceVouched(tenant, ledger, world({ hours }), async () => data);
      if (next.ledger === ledger) return next;
      ledger = next.ledger;
    }
    throw new Error("the ledger does not come to rest");
  }

  test("counts a snapshot, and drops the one before, only when the API has shown the data", async () => {
    const { ledger, due } = await settleWith("unknown", start);
    expect([taken(ledger), ledger.discarded]).toEqual([["good", "scheduled-2"], []]);
    expect(due.message).toContain("scheduled-3 counts only once the tenant's API");
    expect((await settleWith("unknown", ledger, {}, 99)).ledger).toBe(ledger);

    expect(taken((await settleWith("whole", ledger)).ledger)).toEqual(["good", "scheduled-3"]);
    expect((await settleWith("blank", ledger)).ledger).toMatchObject({
      isBlank: true,
      snapshots: start.snapshots,
      discarded: [],
    });
  });

  test("dates such a snapshot by its Job, and takes the next one if that is long ago", async () => {
    const { ledger } = await settleWith("unknown", start);
    const ends = { "snapshot-3": "2030-01-01T09:00:00Z" };
    const later = { ...world({ hours: 99, stuck: /snapshot-4/ }), endOf: (job) => ends[job] };
    expect(settle(aTenant(spec), ledger, later).ledger.snapshots.slice(1)).toEqual([
      expect.objectContaining({ name: "scheduled-3", takenAt: ends["snapshot-3"] }),
      expect.not.objectContaining({ takenAt: expect.anything() }),
    ]);
  });

  test("leaves its claim alone when an earlier one is restored", async () => {
    const { ledger } = await settleWith("unknown", start);
    const restored = (await settleWith("unknown", ledger, { restore: { snapshot: "good" } })).ledger;
    expect(restored.era).toBe(2);
    expect([...restored.snapshots.map(({ claim }) => claim), ...restored.discarded]).not.toContain(
      "snapshot-3",
    );
  });

  test("deletes a snapshot that is no longer asked for only then too", async () => {
    const edit = { snapshots: {} };
    const { ledger } = await settleWith("unknown", start, edit);
    expect(ledger).toBe(start);
    expect((await settleWith("whole", ledger, edit)).ledger.discarded).toEqual(["snapshot-1"]);
  });

  test("neither restores such a snapshot nor upgrades on the strength of one", async () => {
    const restore = await settleWith("unknown", start, { restore: { snapshot: "scheduled-3" } });
    expect(restore).toMatchObject({ ledger: { lastEra: 1 }, due: { reason: "Saving" } });
    expect((await settleWith("unknown", start, { version: "v1.34.0" })).ledger.target).toBe("v1.33.4");
  });

  test("restores a good one, and says how to get past a snapshot that is asked for with it", async () => {
    const restore = { snapshot: "good" };
    const held = await settleWith("unknown", start, { restore, snapshots: { take: ["good", "last"] } });
    expect(held).toMatchObject({ ledger: { era: 1 }, due: { reason: "Unreachable" } });
    expect(held.due.message).toContain("take it out of spec.snapshots.take");
    expect((await settleWith("unknown", held.ledger, { restore })).ledger.era).toBe(2);
  });
});
