import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { foldStatus } from "../fold/index.ts";
import { across, onHub, saying, SILENT } from "../fold/testing.ts";
import { conditionIn, holdsIn } from "../status-fields.ts";
import { Types } from "../types.ts";

const scale = { specReplicasPath: ".spec.size", statusReplicasPath: ".status.pool.size" };
const crd = (subresources) => ({
  metadata: { name: "widgets.example.test" },
  spec: {
    group: "example.test",
    names: { kind: "Widget" },
    versions: [
      {
        name: "v1",
        storage: true,
        subresources,
        schema: { openAPIV3Schema: { properties: { status: { required: ["stage"] } } } },
      },
    ],
  },
});
const aType = (status, name = "widget") => ({
  metadata: { name },
  spec: { group: "example.test", kind: "Widget", status },
});
const typesWith = (rules) => new Types([crd({ status: {}, scale })], rules ? [aType(rules)] : []);
const fold = (parts, { previous, rules, now } = {}) =>
  foldStatus(typesWith(rules).read(onHub({ size: 4 }, previous)), across(parts, now));
const condition = (type, status, observedGeneration = 7) => ({
  type,
  status,
  reason: "R",
  message: "m",
  observedGeneration,
  lastTransitionTime: "then",
});

describe("with only its CRD", () => {
  test("a kind without the status subresource gets no status", () => {
    expect(
      foldStatus(new Types([crd({})]).read(onHub({})), across([saying({ phase: "Up" })])),
    ).toBeUndefined();
  });

  test("counts are summed, and another field is shown if all agree or the schema requires it", () => {
    const status = {
      observedGeneration: 7,
      pool: { size: 2 },
      readyReplicas: 2,
      maxReplicas: 5,
      version: "1",
    };
    const parts = [
      saying({ ...status, url: "a", stage: "Up" }, { state: "Ready" }),
      saying({ ...status, url: "b", stage: "Starting" }),
    ];
    expect(fold(parts).status).toEqual({
      observedGeneration: 2,
      pool: { size: 4 },
      readyReplicas: 4,
      maxReplicas: 5,
      version: "1",
      stage: "Starting",
    });
    expect(fold([parts[1], SILENT]).status).toEqual({
      observedGeneration: 0,
      pool: { size: 2 },
      readyReplicas: 2,
      stage: "Starting",
    });
  });

  test.each([
    ["another member's failure", [saying({ stage: "Failed" })], "Failed"],
    ["a silent member", [SILENT], "Unknown"],
    ["a refused edit", [saying({ stage: "Ready" }, { state: "Refused", isCurrent: false })], "Unknown"],
    ["nothing else", [saying({ stage: "Ready" })], "Ready"],
  ])("a required phase that is Ready in one member gives way to %s", (_, others, stage) => {
    expect(fold([saying({ stage: "Ready" }), ...others]).status).toEqual({ stage });
  });

  test("trouble does not clear when its member falls silent, nor is it ready while replicas have no place", () => {
    const well = saying({ conditions: [condition("Degraded", "False"), condition("Ready", "True")] });
    const previous = { conditions: [condition("Stalled", "True")] };
    expect(fold([well, SILENT], { previous }).status.conditions.map(({ status }) => status)).toEqual(
      Array(3).fill("Unknown"),
    );

    const { status } = foldStatus(typesWith().read(onHub({ size: 4 })), { ...across([well]), unplaced: 2 });
    expect(conditionIn(status, "Ready")).toMatchObject({ status: "Unknown", reason: "Unplaced" });
  });

  test("an observedGeneration that is a string is the hub's too", () => {
    expect(
      ["6", "7"].map(
        (observedGeneration) => fold([saying({ observedGeneration })]).status.observedGeneration,
      ),
    ).toEqual(["0", "2"]);
  });

  test("Ready is true of this generation exactly when it is in every member, and trouble in one is the fleet's", () => {
    const copies = {
      ready: saying({ conditions: [condition("Ready", "True")] }),
      stale: saying({ conditions: [condition("Ready", "True", 6)] }),
      held: saying({ conditions: [condition("Ready", "True")] }, { state: "Held", isCurrent: false }),
      stalled: saying({ conditions: [condition("Ready", "False"), condition("Stalled", "True")] }),
      new: saying({}),
      silent: SILENT,
    };
    const fleets = fc.array(fc.constantFrom("ready", "ready", ...Object.keys(copies)), { maxLength: 3 });
    const property = fc.property(fleets, (names) => {
      const parts = names.map((name) => copies[name]);
      const { status } = fold(parts, { previous: { conditions: [condition("Ready", "True", 1)] } });
      const isLatest = status.conditions.find(({ type }) => type === "Ready").observedGeneration === 2;
      expect(holdsIn(status, "Ready") && isLatest).toBe(
        names.length > 0 && names.every((name) => name === "ready"),
      );
      expect(holdsIn(status, "Stalled")).toBe(names.includes("stalled"));
      expect(fold(parts, { previous: status, now: new Date(5000) }).status).toEqual(status);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
    expect(conditionIn(fold([copies.ready, copies.held]).status, "Ready")).toMatchObject({
      status: "Unknown",
      reason: "Held",
    });
  });
});

describe("a ResourceType's rules", () => {
  const path = ".status.a.b";
  const having = (...values) =>
    values.map((b) => (b === undefined ? SILENT : saying({ observedGeneration: 7, a: { b } })));

  test.each([
    ["Sum", [1, 2, undefined], 3],
    ["Min", [10, 9], 9],
    ["Max", ["2030-01-02", "2030-01-01"], "2030-01-02"],
    ["First", [undefined, "x", "y"], "x"],
    ["Union", [[{ n: 1 }], [{ n: 1 }, { n: 2 }]], [{ n: 1 }, { n: 2 }]],
    ["All", [true, true], true],
    ["All", [true, undefined], false],
    ["Any", [false, true], true],
    [
      "Conditions",
      [[{ type: "Up", status: "True" }], [{ type: "Up", status: "False" }]],
      [{ type: "Up", status: "False" }],
    ],
  ])("%s of %j is %j", (kind, values, folded) => {
    expect(fold(having(...values), { rules: [{ path, fold: kind }] })).toEqual({
      status: expect.objectContaining({ a: { b: folded } }),
    });
  });

  const rules = [{ path, expression: "members.all(m, m.status.a.b > self.spec.size) ? 'Up' : 'Down'" }];
  const previous = { observedGeneration: 1, a: { b: "Up" } };

  test("an expression reads the hub's object and the members", () => {
    expect(fold(having(5, 3), { rules, previous })).toEqual({
      status: { observedGeneration: 2, a: { b: "Down" } },
    });
  });

  test("one that fails holds its field and the observed generation back, and is named", () => {
    expect(fold(having("five"), { rules, previous })).toEqual({
      status: previous,
      problem: expect.stringContaining("ResourceType widget, spec.status[0].expression: "),
    });
    expect(fold(having("five"), { rules: [{ path, fold: "Sum" }] }).problem).toContain(
      "Sum needs numbers at .status.a.b",
    );
  });

  test("one that fails only for a silent member is not at fault, and its last value does not stand", () => {
    expect(fold(having(5, undefined), { rules, previous })).toEqual({ status: { observedGeneration: 1 } });
  });

  test("one that does not parse makes the ResourceType invalid, and keeps no object from being sent", () => {
    const broken = [{ path, expression: "1 +" }];
    expect(typesWith(broken).problemWith(aType(broken))).toContain("spec.status[0].expression");
    expect(typesWith(broken).of(onHub()).problem).toBeUndefined();
    expect(fold(having(5), { rules: broken, previous }).status).toEqual(previous);
  });

  test("they need the status subresource, and a kind of their own", () => {
    expect(typesWith(rules).problemWith(aType(rules))).toBeUndefined();
    expect(new Types([crd({})], [aType(rules)]).problemWith(aType(rules))).toContain("no status subresource");
    expect(new Types([], [aType(rules), aType(rules, "other")]).problemWith(aType(rules))).toContain(
      "both describe",
    );
  });
});
