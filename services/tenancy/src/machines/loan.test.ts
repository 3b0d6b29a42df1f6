/** What is decided about a machine from its own record and its agent's last report, before any cluster is asked. */
import { MACHINE_LABEL, tenantIdOf } from "@skerry/api";
import { keyOf } from "@skerry/kube";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { clusterOf } from "../../../../formats/samples.ts";
import { PROBE_MS } from "../limits.ts";
import { aTenant, silence } from "../testing.ts";
import { keptOf, manifestOf } from "./node.ts";
import { detourOf } from "./reconcile.ts";
import { statusOf } from "./status.ts";
import { STEPS } from "./steps.ts";
import { vet } from "./vet.ts";

const tenant = aTenant();
const IN_TENANT = { tenant: tenantIdOf(tenant.metadata) };
const AT_HOME = {};
const DELETED = { deletionTimestamp: "2030-01-01T00:00:00Z" };
const ADDRESSES = [
  { type: "Hostname", address: "m1" },
  { type: "InternalIP", address: "192.0.2.1" },
];

const hearing = (report?) => ({ agents: { reportOf: () => report } });
const aMachine = (spec = {}, status = {}, metadata = {}) => ({
  metadata: { name: "m1", ...metadata },
  spec: { host: "eu", ...spec },
  status,
});
const aLoan = (step, more = {}) => ({
  tenant: { namespace: "tenants", name: "team-a" },
  step,
  since: new Date().toISOString(),
  ...more,
});
const turnOf = async (loan, machine, report?) =>
  (await detourOf({ site: hearing(report), machine, loan, tenant }))?.to;

describe("a machine that serves", () => {
  test.each([
    ["is still asked for", {}, {}, undefined],
    ["is still asked for, and says force", {}, { force: true }, undefined],
    ["is recalled", { recalled: true }, {}, "Vacating"],
    ["is reserved", {}, { reserved: true }, "Vacating"],
    ["is recalled, and says force", { recalled: true }, { force: true }, "Returning"],
  ])("and %s", async (_, loan, spec, to) => {
    expect(await turnOf(aLoan("Serving", loan), aMachine(spec), IN_TENANT)).toBe(to);
  });

  test("has its drain cut short by force", async () => {
    const turnAt = (force) => turnOf(aLoan("Vacating"), aMachine({ reserved: true, force }), IN_TENANT);
    expect([await turnAt(false), await turnAt(true)]).toEqual([undefined, "Returning"]);
  });

  test("is given up only if it is deleted, says force, and has an agent that is silent", async () => {
    const turnAt = (force, metadata, report?) =>
      turnOf(aLoan("Returning"), aMachine({ force }, {}, metadata), report);
    expect(await turnAt(true, DELETED)).toBe("Home");
    expect([
      await turnAt(false, DELETED),
      await turnAt(true, {}),
      await turnAt(true, DELETED, IN_TENANT),
    ]).toEqual([undefined, undefined, undefined]);
  });
});

test("a recall turns a machine back on its way out, and its end turns one that is vacating to serve again", async () => {
  const turnsOf = (recalled) =>
    Promise.all(
      ["Draining", "Joining", "Vacating"].map((step) =>
        turnOf(aLoan(step, { recalled }), aMachine(), AT_HOME),
      ),
    );
  expect(await turnsOf(true)).toEqual(["Home", "Returning", undefined]);
  expect(await turnsOf(undefined)).toEqual([undefined, undefined, "Serving"]);
});

test("one that is joining is not turned back on its agent's silence, until the tenant has been asked", async () => {
  const context = { hub: { get: async () => undefined } };
  const trip = { machine: aMachine(), loan: aLoan("Joining", { recalled: true }), tenant };
  await expect(detourOf({ ...trip, site: { ...hearing(), context } })).rejects.toThrow(
    "its tenant has no address or no keys",
  );
});

describe("one that is joining a silent tenant", () => {
  const hub = clusterOf("v1/hub.jsonl");
  const loan = aLoan("Joining", { recalled: true, node: { addresses: [] } });
  const { signal } = new AbortController();
  const turnIn = (api, report?) => {
    const context = { hub: { get: async (ref) => hub.at(keyOf(ref)) } };
    const site = { ...hearing(report), context, connections: { to: () => api } };
    return detourOf({ site, machine: aMachine(), loan, tenant }, signal);
  };

  test("is turned back only if its agent says that it has not got in", async () => {
    const turnWith = (report?) => turnIn({ get: () => Promise.reject(new Error("no answer")) }, report);

    await expect(turnWith()).rejects.toThrow("no answer");
    await expect(turnWith({ ...IN_TENANT, isCertified: true })).rejects.toThrow("no answer");
    expect(await turnWith(IN_TENANT)).toMatchObject({ to: "Returning" });
  });

  // This clock does not move an AbortSignal.timeout, which Node 20 may collect.
  test("waits for it no longer than a timer allows", async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const turned = vi.fn();
    void turnIn({ get: (_, scope) => silence(scope) }, IN_TENANT).then(turned);

    await vi.advanceTimersByTimeAsync(PROBE_MS);
    expect(turned).toHaveBeenCalledWith(expect.objectContaining({ to: "Returning" }));
  });
});

describe("a machine that has strayed into another tenant", () => {
  const site = hearing({ tenant: "stranger" });

  test("is not ordered home undrained", async () => {
    await expect(
      STEPS.Returning({ site, machine: aMachine(), loan: aLoan("Returning"), tenant }),
    ).rejects.toThrow("it is in stranger, and not where the hub has it");
  });

  test("is not lent", async () => {
    expect(await vet(site, aMachine(), "v1.34.3")).toBe("its kubelet is set up for stranger");
  });
});

test("the state is Lent from the claim until the machine is back, though it is reserved meanwhile", () => {
  const loan = aLoan("Draining");
  const stateOf = (machine, change) => statusOf(machine, change, new Date()).state;
  expect([
    stateOf(aMachine(), {}),
    stateOf(aMachine(), { loan }),
    stateOf(aMachine({ reserved: true }, { loan }), {}),
    stateOf(aMachine({ reserved: true }, { loan }), { loan: null }),
  ]).toEqual(["Free", "Lent", "Lent", "Reserved"]);
});

test("a move that was undone keeps the machine at home for ten minutes, and the next claim forgets it", async () => {
  const loan = aLoan("Draining");
  const undone = (minutesAgo) =>
    aMachine(
      {},
      statusOf(
        aMachine({}, { loan }),
        { loan: null, setback: "it was slow" },
        new Date(Date.now() - minutesAgo * 60_000),
      ),
    );
  expect(await vet(hearing(), undone(9), "v1.34.3")).toBe("its last move was undone: it was slow");
  expect(await vet(hearing(), undone(11), "v1.34.3")).toContain("its agent does not answer");
  expect(statusOf(undone(11), { loan }, new Date()).setback).toBeUndefined();
});

test("all that is the Node's own is kept, and nothing that Kubernetes or Skerry set", () => {
  const gpu = { key: "gpu", value: "true", effect: "NoSchedule" };
  const node = {
    metadata: { uid: "node-1", labels: { rack: "r7", [MACHINE_LABEL]: "true" } },
    spec: {
      providerID: "metal://m1",
      taints: [gpu, { key: "node.kubernetes.io/not-ready", effect: "NoExecute" }],
    },
    status: {
      addresses: ADDRESSES,
      nodeInfo: { kubeletVersion: "v1.33.4" },
    },
  };
  expect(keptOf(node)).toEqual({
    uid: "node-1",
    labels: { rack: "r7" },
    taints: [gpu],
    addresses: ["m1", "192.0.2.1"],
    typedAddresses: ADDRESSES,
    kubeletVersion: "v1.33.4",
    providerID: "metal://m1",
  });
});

test("its next Node begins with what a cloud provider gave it, but for an address that it may not serve", () => {
  const kept = keptOf({
    metadata: {},
    spec: { providerID: "azure:///m1" },
    status: { addresses: ADDRESSES },
  });
  for (const [to, addresses] of [
    [{ isHome: true }, ADDRESSES],
    [{ isHome: false, addresses: kept.addresses }, ADDRESSES],
    [{ isHome: false, addresses: ["192.0.2.1"] }, [ADDRESSES[1]]],
  ])
    expect(manifestOf("m1", kept, to)).toMatchObject({
      spec: { providerID: "azure:///m1" },
      status: { addresses },
    });
});
