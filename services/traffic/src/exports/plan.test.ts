import { SERVICE_EXPORTS, SERVICE_IMPORTS, SLICE_LABELS, SOURCE_LABEL } from "@skerry/api";
import { keyOf, refOf } from "@skerry/kube";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { derivedNameOf } from "./manifests.ts";
import { planService } from "./plan.ts";
import { anExport, anExporter, aSlice, tcp, WEB } from "./testing.ts";

const aParty = (name, more = {}) => ({
  name,
  standing: "current",
  isOff: false,
  apis: { exports: SERVICE_EXPORTS.apiVersion, imports: SERVICE_IMPORTS.apiVersion },
  hasNamespace: true,
  named: undefined,
  slices: [],
  made: [],
  refusals: [],
  ...more,
});

function exporting(name, traits = {}) {
  const { member: _, ...named } = anExporter(name, traits);
  return aParty(name, { named, slices: [aSlice(["10.1.0.1"])] });
}

const plansOf = (fleet) => planService(WEB, fleet, () => (address) => address);
const change = (fleet, name, more) => fleet.map((one) => (one.name === name ? { ...one, ...more } : one));
const partyIn = (fleet, name) => fleet.find((one) => one.name === name);
const ADDRESSES = { IPv4: "10.96.0.7", IPv6: "fd96::7" };

function madeOf(manifest) {
  const { kind, metadata, spec } = manifest;
  const hasIps = kind === "Service" && spec.clusterIP !== "None";
  return {
    resource: refOf(manifest),
    ips: hasIps ? (spec.ipFamilies ?? ["IPv4", "IPv6"]).map((family) => ADDRESSES[family]) : undefined,
    source: metadata.labels?.[SOURCE_LABEL],
    feeds: metadata.labels?.[SLICE_LABELS.service],
  };
}

/** The member as its watcher reports it once the plan is carried out. */
function carryOut(party, { wishes, import: status }) {
  const wishFor = (kind) => [...wishes].find(([key]) => key.startsWith(`${kind}.`))?.[1];
  const [exported, imported] = [wishFor("ServiceExport"), wishFor("ServiceImport")];
  const named = { ...party.named };
  if (exported) named.export ??= anExport({ isOurs: true });
  if (imported !== "keep") {
    const clusters = status?.clusters ?? named.import?.clusters ?? [];
    const { type, ports, ips = [] } = imported?.spec ?? {};
    named.import = imported && { isOurs: true, isHeadless: type === "Headless", ports, ips, clusters };
  }
  const made = [...wishes].map(([key, wish]) =>
    wish === "keep" ? party.made.find(({ resource }) => keyOf(resource) === key) : madeOf(wish),
  );
  return { ...party, named, made };
}

function step(fleet) {
  const plans = plansOf(fleet);
  return fleet.map((party) => (plans.has(party.name) ? carryOut(party, plans.get(party.name)) : party));
}

/** A round each for a namespace's export, the import, its Services, and their slices and address. */
const settle = (fleet) => step(step(step(step(fleet))));

const shortName = (name) => (name === derivedNameOf("web") ? "derived" : name);
const partsIn = (fleet, name) =>
  partyIn(fleet, name)
    .made.map(({ resource, source, feeds }) =>
      source ? `${source} > ${shortName(feeds) ?? "DNS"}` : `${resource.kind} ${shortName(resource.name)}`,
    )
    .sort();
const importIn = (fleet, name) => [...plansOf(fleet).get(name).wishes.values()][0];
const reasonsOf = (findings) => findings.map(({ reason }) => reason);

const FRAME = ["Service derived", "ServiceImport web"];
const SHARED = settle([exporting("berlin"), exporting("osaka", { day: 2 }), aParty("lagos")]);
const WHOLE = [...FRAME, "berlin > derived", "osaka > derived"];
const WIPED = { standing: "doubtful", named: undefined, slices: [], made: [] };

test("the import comes first, then its Service, and slices only when that is seen to be ours", () => {
  const first = step([exporting("berlin"), aParty("lagos")]);
  expect(partsIn(first, "lagos")).toEqual(["ServiceImport web"]);
  expect(partsIn(step(first), "lagos")).toEqual(FRAME);
  expect(reasonsOf(plansOf(first).get("lagos").import.findings)).toEqual(["Pending"]);
  expect(partsIn(step(step(first)), "lagos")).toEqual([...FRAME, "berlin > derived"]);
});

test("every member imports the service, its exporters too", () => {
  for (const { name } of SHARED) {
    expect(partsIn(SHARED, name)).toEqual(WHOLE);
    expect(importIn(SHARED, name).spec).toMatchObject({ type: "ClusterSetIP", ips: ["10.96.0.7"] });
    expect(plansOf(SHARED).get(name).import).toMatchObject({
      clusters: ["berlin", "osaka"],
      findings: [{ type: "Ready", status: "True" }],
    });
  }
});

test("a member without the namespace gets nothing, and one that is kept out neither gives nor gets", () => {
  expect(partsIn(settle(change(SHARED, "lagos", { hasNamespace: false })), "lagos")).toEqual([]);
  const fleet = settle(change(SHARED, "osaka", { isOff: true }));
  expect(partsIn(fleet, "osaka")).toEqual([]);
  expect(partsIn(fleet, "lagos")).toEqual([...FRAME, "berlin > derived"]);
});

test("a Service is shared only by its own member's export, and the last export takes the imports along", () => {
  const unexport = (fleet, name) =>
    settle(change(fleet, name, { named: { ...partyIn(fleet, name).named, export: undefined } }));
  const one = unexport(SHARED, "berlin");
  expect(partsIn(one, "lagos")).toEqual([...FRAME, "osaka > derived"]);
  expect(unexport(one, "osaka").flatMap(({ made }) => made)).toEqual([]);
});

test.each([
  ["NoService", aParty("berlin", { named: { export: anExport() } })],
  ["InvalidServiceType", exporting("berlin", { type: "ExternalName" })],
])("an export that is invalid for %s makes no import", (reason, berlin) => {
  const { wishes, export: findings } = plansOf([berlin]).get("berlin");
  expect(wishes.size).toBe(0);
  expect(findings[0]).toMatchObject({ type: "Valid", status: "False", reason });
});

test("a conflict is reported on every export, the winner too", () => {
  const osaka = exporting("osaka", { day: 2, type: "Headless", ports: [tcp("admin", 81)] });
  const plans = plansOf([exporting("berlin"), osaka]);
  for (const name of ["berlin", "osaka"])
    expect(reasonsOf(plans.get(name).export)).toEqual(["Valid", "Exported", "PortConflict,TypeConflict"]);
});

test.each([
  ["exceeded quota", "Failed", "Pending"],
  ["IPv6 is not configured on this cluster", "Exported", "IPFamilyNotSupported"],
])("a member's refusal, %j, leaves the export %s and its import %s", (message, exported, imported) => {
  const refusals = [{ member: "lagos", key: "Service/shop/web", message }];
  const plans = plansOf(change(SHARED, "lagos", { refusals }));
  expect(plans.get("berlin").export[1].reason).toBe(exported);
  expect(reasonsOf(plans.get("lagos").import.findings)).toEqual([imported]);
});

test("a headless import has slices, but no Service and no address", () => {
  const fleet = settle([exporting("berlin", { type: "Headless" }), aParty("lagos")]);
  expect(partsIn(fleet, "lagos")).toEqual(["ServiceImport web", "berlin > DNS"]);
  expect(importIn(fleet, "lagos").spec).toMatchObject({ type: "Headless", ips: undefined });
});

test("a dual-stack import has an address of each family, or one under an older CRD", () => {
  const old = aParty("lagos", { apis: { imports: "multicluster.x-k8s.io/v1alpha1" } });
  const fleet = settle([exporting("berlin", { ipFamilies: ["IPv4", "IPv6"] }), old]);
  expect(importIn(fleet, "berlin").spec).toMatchObject({
    ips: ["10.96.0.7", "fd96::7"],
    ipFamilies: ["IPv4", "IPv6"],
  });
  expect(importIn(fleet, "lagos").spec.ips).toEqual(["10.96.0.7"]);
});

test("somebody else's import gets no Service, slices or status", () => {
  const lagos = aParty("lagos", { named: { import: { isOurs: false, ips: [], clusters: [] } } });
  const { wishes, import: status } = plansOf([exporting("berlin"), lagos]).get("lagos");
  expect([...wishes.values()].filter(({ kind }) => kind !== "ServiceImport")).toEqual([]);
  expect(status).toBeUndefined();
});

test("an exported namespace gives a Service an export, unless it has one from its user", () => {
  const { named } = exporting("berlin");
  const swept = (own) => [aParty("berlin", { named: { ...named, export: own, swept: {} } })];
  expect(partsIn(settle(swept(undefined)), "berlin")).toContain("ServiceExport web");
  expect(partsIn(settle(swept(named.export)), "berlin")).toEqual(FRAME);
});

const MIRRORED = settle([exporting("berlin", { mirror: true }), aParty("lagos")]);

test("a mirror is made only where the name is free", () => {
  expect(partsIn(MIRRORED, "lagos")).toEqual(expect.arrayContaining(["Service web", "berlin > web"]));
  expect(partsIn(MIRRORED, "berlin")).toEqual([...FRAME, "berlin > derived"]);
  expect(reasonsOf(plansOf(MIRRORED).get("lagos").import.findings)).toEqual(["Ready", "Mirrored"]);
  expect(reasonsOf(plansOf(MIRRORED).get("berlin").import.findings)).toEqual(["Ready", "ServiceExists"]);
});

test.each([
  ["replaces", "current", () => []],
  ["replaces", "doubtful", () => []],
  ["claims", "current", (mirror) => [{ ...mirror, isClaimed: true }]],
  ["claims", "doubtful", (mirror) => [{ ...mirror, isClaimed: true }]],
])("a user's Service that %s the mirror is not fed by a %s member", (_, standing, edit) => {
  const { named, made } = partyIn(MIRRORED, "lagos");
  const fleet = change(change(MIRRORED, "berlin", { standing }), "lagos", {
    named: { ...named, service: anExporter("lagos").service },
    made: made.flatMap((one) => (keyOf(one.resource) === "Service/shop/web" ? edit(one) : one)),
  });
  expect(partsIn(step(fleet), "lagos")).toEqual([...FRAME, "berlin > derived"]);
});

test("a doubtful member gets no plan, and its slices stay as they are whatever it says", () => {
  const slices = [aSlice(["10.2.0.9"], { name: "web-other" })];
  const fleet = change(SHARED, "osaka", { standing: "doubtful", slices });
  expect([...plansOf(fleet).keys()]).toEqual(["berlin", "lagos"]);
  expect(partyIn(settle(fleet), "lagos").made).toEqual(partyIn(SHARED, "lagos").made);
});

test("an expired member's endpoints go, while the import and its address stay for its return", () => {
  const one = settle(change(SHARED, "osaka", { standing: "expired" }));
  expect(partsIn(one, "lagos")).toEqual([...FRAME, "berlin > derived"]);
  const both = settle(change(one, "berlin", { standing: "expired" }));
  expect(partsIn(both, "lagos")).toEqual(FRAME);
  expect(importIn(both, "lagos").spec.ips).toEqual(["10.96.0.7"]);
  expect(partsIn(settle(both.map((party) => ({ ...party, standing: "current" }))), "lagos")).toEqual(WHOLE);
});

test("after a wiped bus, the import and the statuses wait for a silent exporter, and others' endpoints flow", () => {
  const fleet = change(change(SHARED, "berlin", WIPED), "osaka", { slices: [aSlice(["10.2.0.9"])] });
  const { wishes, ...statuses } = plansOf(fleet).get("osaka");
  expect(statuses).toEqual({ export: undefined, import: undefined });
  expect([...wishes.values()].filter((wish) => wish !== "keep")).toMatchObject([
    { kind: "EndpointSlice", endpoints: [{ addresses: ["10.2.0.9"] }] },
  ]);
  expect(partsIn(settle(fleet), "lagos")).toEqual(WHOLE);
});

test("after a wiped bus, the import outlasts the silence and the expiry of its only exporter", () => {
  const silent = settle(change(settle([exporting("berlin"), aParty("lagos")]), "berlin", WIPED));
  expect(partsIn(silent, "lagos")).toEqual([...FRAME, "berlin > derived"]);
  expect(partsIn(settle(change(silent, "berlin", { standing: "expired" })), "lagos")).toEqual(FRAME);
});

test("a silent member that never exported holds nothing up", () => {
  expect(plansOf([...SHARED, aParty("quito", WIPED)])).toEqual(plansOf(SHARED));
});

const traits = fc.record({
  day: fc.integer({ min: 1, max: 2 }),
  type: fc.constantFrom("ClusterSetIP", "Headless", "ExternalName"),
  ports: fc.subarray([tcp("http", 80), tcp("admin", 81)]),
  mirror: fc.boolean(),
  preferLocal: fc.boolean(),
});
const stories = fc.record({
  before: fc.option(traits, { freq: 3 }),
  after: fc.option(traits, { freq: 3 }),
  standing: fc.constantFrom("current", "current", "doubtful", "expired"),
  isWiped: fc.boolean(),
});

/** Settled fleets, in which exports have just changed and members have just fallen silent. */
const upheavals = fc.array(stories, { minLength: 2, maxLength: 4 }).map((all) => {
  const partyOf = (own, at) => (own ? exporting(`member-${at}`, own) : aParty(`member-${at}`));
  return settle(all.map(({ before }, at) => partyOf(before, at))).map(({ named, made }, at) => {
    const { after, standing, isWiped } = all[at];
    const party = partyOf(after, at);
    if (isWiped && standing !== "current") return { ...party, ...WIPED, standing };
    // A Service of the user's takes the mirror's place.
    const left = made.filter(({ resource }) => !after || keyOf(resource) !== "Service/shop/web");
    return { ...party, standing, named: { ...party.named, import: named.import }, made: left };
  });
});
const RUNS = { seed: 1, numRuns: 100 };

test("a plan that is fed its own result changes nothing, in whatever order the members come", () => {
  fc.assert(
    fc.property(upheavals.map(settle), (fleet) => {
      expect(plansOf(step(fleet).toReversed())).toEqual(plansOf(fleet));
    }),
    RUNS,
  );
});

test("a doubtful member's slices are never changed or removed, but for those of a mirror", () => {
  fc.assert(
    fc.property(upheavals, (fleet) => {
      const isDoubtful = ({ source, feeds }) =>
        partyIn(fleet, source)?.standing === "doubtful" && feeds !== "web";
      for (const [name, { wishes }] of plansOf(fleet))
        for (const { resource } of partyIn(fleet, name).made.filter(isDoubtful))
          expect(wishes.get(keyOf(resource))).toBe("keep");
    }),
    RUNS,
  );
});

test("after one round, no slice feeds a user's Service or comes from an expired member", () => {
  fc.assert(
    fc.property(upheavals, (fleet) => {
      for (const { named, made } of step(fleet).filter(({ standing }) => standing === "current")) {
        expect(made.filter(({ feeds }) => named.service && feeds === "web")).toEqual([]);
        expect(made.filter(({ source }) => partyIn(fleet, source)?.standing === "expired")).toEqual([]);
      }
    }),
    RUNS,
  );
});

test.each([
  ["names its port otherwise", { ports: [tcp("web", 80)] }],
  ["is headless", { type: "Headless" }],
])("after a wiped bus, no slice is rewritten for a younger exporter that %s", (_, traits) => {
  const fleet = settle([
    exporting("berlin", { ports: [tcp("http", 80)] }),
    exporting("osaka", { day: 2, ...traits }),
  ]);
  const { wishes } = plansOf(change(fleet, "berlin", WIPED)).get("osaka");
  expect([...wishes.values()]).toEqual(WHOLE.map(() => "keep"));
});

test("the import stays for as long as a doubtful member's slices do", () => {
  const before = settle([exporting("berlin"), aParty("lagos")]);
  const berlin = { standing: "doubtful", named: { export: anExport() } };
  expect(partsIn(step(change(before, "berlin", berlin)), "lagos")).toEqual([...FRAME, "berlin > derived"]);
});

test("an import that somebody has deleted comes back with its address, and takes no other part with it", () => {
  const made = partyIn(SHARED, "lagos").made.filter(({ resource }) => resource.kind !== "ServiceImport");
  const fleet = change(SHARED, "lagos", { named: undefined, made });
  expect([partsIn(step(fleet), "lagos"), importIn(fleet, "lagos").spec.ips]).toEqual([WHOLE, ["10.96.0.7"]]);
});

test("a Service that somebody has deleted asks for its address again, until the member refuses that", () => {
  const made = partyIn(SHARED, "lagos").made.filter(({ resource }) => resource.kind !== "Service");
  const key = `Service/${WEB.namespace}/${derivedNameOf("web")}`;
  const askedFor = (refusals) =>
    plansOf(change(SHARED, "lagos", { made, refusals }))
      .get("lagos")
      .wishes.get(key).spec.clusterIPs;
  expect([askedFor([]), askedFor([{ member: "lagos", key, message: "taken" }])]).toEqual([
    ["10.96.0.7"],
    undefined,
  ]);
});

test("a restart during a probation changes nothing, and its end brings the endpoints back", () => {
  const expired = settle(change(SHARED, "osaka", { standing: "expired" }));
  const back = settle(change(expired, "osaka", { standing: "current", isOnProbation: true }));
  const restarted = change(back, "osaka", { isOnProbation: false, mayBeOnProbation: true });
  expect(partsIn(back, "lagos")).toEqual([...FRAME, "berlin > derived"]);
  expect(plansOf(restarted)).toEqual(plansOf(back));
  expect(plansOf(settle(change(restarted, "osaka", { mayBeOnProbation: false })))).toEqual(plansOf(SHARED));
});

describe("a member on probation that alone serves one port", () => {
  const ports = [tcp("http", 80), tcp("admin", 81)];
  const osaka = { ...exporting("osaka", { day: 2, ports }), slices: [aSlice(["10.2.0.1"], { ports })] };
  const whole = settle([exporting("berlin"), osaka, aParty("lagos")]);
  const expired = settle(change(whole, "osaka", { standing: "expired" }));
  const RESTARTED = { standing: "current", isOnProbation: false, mayBeOnProbation: true };
  const ofOsaka = (fleet) =>
    [...plansOf(fleet).get("lagos").wishes.values()]
      .filter(({ metadata }) => metadata.labels[SOURCE_LABEL] === "osaka")
      .map((slice) => slice.ports?.map(({ name }) => name).join() ?? slice.metadata.name);
  // A later release has to know it by this name.
  const TOKEN = "web-osaka-probation-db3fa696e1";

  test("gets no other port by a restart, and leaves no trace at the end", () => {
    const back = settle(change(expired, "osaka", { standing: "current", isOnProbation: true }));
    const restarted = change(back, "osaka", RESTARTED);
    expect(plansOf(restarted)).toEqual(plansOf(back));
    expect(ofOsaka(restarted)).toEqual(["admin", TOKEN]);
    expect(plansOf(settle(change(restarted, "osaka", { mayBeOnProbation: false })))).toEqual(plansOf(whole));
  });

  test("has its token before its slice, and until that has gone", () => {
    const back = change(expired, "osaka", RESTARTED);
    expect([ofOsaka(back), ofOsaka(step(back))]).toEqual([[TOKEN], ["admin", TOKEN]]);

    const { named, slices } = osaka;
    const rivalled = change(settle(back), "berlin", {
      named: { ...partyIn(back, "berlin").named, service: named.service },
      slices,
    });
    expect([ofOsaka(rivalled), ofOsaka(step(rivalled))]).toEqual([[TOKEN], []]);
  });
});

test("a restart takes no endpoint from a member that came back before it expired", () => {
  expect(plansOf(change(SHARED, "osaka", { mayBeOnProbation: true }))).toEqual(plansOf(SHARED));
});
