import { leaseOf, replicaOf, SERVICES } from "@skerry/api";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isNearEnd } from "./checks/credentials.ts";
import { diagnose } from "./diagnose.ts";
import { isContainedIn } from "./installed.ts";

const DAY = 86_400_000;
const now = Date.parse("2030-06-01T00:00:00Z");
const forbidden = { cause: "no", nextStep: "Ask.", isForbidden: true };

const replica = (changes = {}) => ({
  id: "a",
  place: "pod-a",
  release: "1.0.0",
  services: SERVICES,
  nats: "2.10.1",
  renewedAt: now,
  ...changes,
});
const member = (name, reason = "Ready", kubernetesVersion = "v1.34.0", spec = {}) => ({
  metadata: { name },
  spec,
  status: {
    kubernetesVersion,
    conditions: [
      {
        type: "Ready",
        status: reason === "Ready" ? "True" : "False",
        reason,
        message: "why",
        lastTransitionTime: "noon",
      },
    ],
  },
});
const token = (days) =>
  `e30.${Buffer.from(JSON.stringify({ iat: (now - 360 * DAY) / 1000, exp: (now + days * DAY) / 1000 })).toString("base64url")}.x`;

const healthy = {
  now,
  release: "1.0.0",
  kubernetesVersion: "v1.34.3",
  ready: { value: true },
  identity: { value: { metadata: { generation: 1 }, spec: { id: "abcdefgh" } } },
  outdated: { value: [] },
  replicas: { value: [replica()] },
  members: { value: [member("a"), member("b"), member("c")] },
  credentials: {
    value: new Map([
      ["a", { token: token(200) }],
      ["b", { token: "opaque" }],
    ]),
  },
  held: { value: [] },
  owed: { value: [] },
  events: { value: { address: "nats:4222" } },
  console: { value: { address: "https://console" } },
};

const trouble = (changes) =>
  diagnose({
    ...healthy,
    ...Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, { value }])),
  })
    .filter(({ verdict }) => verdict !== "ok")
    .map(({ verdict, message, nextStep }) => `${verdict}: ${message} -> ${nextStep}`);

test("a healthy fleet is ok in each of the six areas", () => {
  expect(trouble({})).toEqual([]);
  expect([...new Set(diagnose(healthy).map(({ area }) => area))]).toEqual([
    "hub",
    "bus",
    "services",
    "members",
    "credentials",
    "versions",
  ]);
});

const without = (name) => SERVICES.filter((service) => service !== name);
const restored = { type: "Restored", status: "True", message: "a new UID", observedGeneration: 1 };

test.each([
  [{ ready: false }, /^failure: its API server is not ready -> .*readyz/],
  [
    { identity: { ...healthy.identity.value, status: { conditions: [restored] } } },
    /^failure: it was restored.*skerry approve/,
  ],
  [
    { held: ["policy p", "policy p"] },
    /^warning: the edit of policy p would withdraw 2 workloads.*skerry approve/,
  ],
  [
    { replicas: [replica(), replica({ place: "pod-b", nats: undefined, trouble: "refused" })] },
    /^failure: no session for all services \(pod-b\): refused/,
  ],
  [{ replicas: [replica({ services: without("sync") })] }, /^failure: sync is not running.*skerry run sync/],
  [
    {
      replicas: [
        replica({ services: without("sync") }),
        replica({ services: ["sync"], renewedAt: now - 300_000 }),
      ],
    },
    /^failure: sync has been silent for 5 minutes/,
  ],
  [
    { replicas: [replica({ services: without("autoscaler") })] },
    /^warning: autoscaler is not running, so no HPA/,
  ],
  [{ replicas: [replica({ services: without("tenancy") })] }, /^warning: tenancy is not running/],
  [{ replicas: [replica({ services: without("virtual-node") })] }, /^warning: virtual-node is not running/],
  [{ console: { address: "x", trouble: "refused" } }, /^warning: the console does not answer.*--console-url/],
  [{ events: "none" }, /^warning: .*--events-url/],
  [
    { members: [member("a"), member("b"), member("c", "Unauthorized")], owed: ["c"] },
    /^failure: c is Unauthorized since noon, and owes 1 removal: why -> .*skerry join c/,
  ],
  [{ members: [member("a", "Ready", "v1.34.0", { drained: true })] }, /^warning: a is drained.*undrain a/],
  [
    { credentials: new Map([["a", { token: token(9) }]]) },
    /^warning: the token for a expires in 9 days.*skerry join a/,
  ],
  [{ credentials: new Map([["a", { token: token(-3) }]]) }, /^failure: the token for a expired 3 days ago/],
  [{ credentials: new Map([["a", undefined]]) }, /^failure: the hub holds no credential for a/],
  [
    { replicas: [replica({ certificate: { from: now - 89 * DAY, until: now + DAY } })] },
    /^warning: the certificate of .* expires in 24 hours/,
  ],
  [
    { replicas: [replica(), replica({ release: "0.9.0", services: ["sync"] })] },
    /^warning: this command is 1.0.0, and 0.9.0 runs sync/,
  ],
  [
    { replicas: [replica({ complaint: "cannot watch Widget" })] },
    /^warning: all services .pod-a. cannot watch Widget/,
  ],
  [
    { members: [{ ...member("a"), status: { ...member("a").status, agentVersion: "0.9.0" } }] },
    /^warning: .*the agent in a is 0.9.0/,
  ],
  [{ members: [member("a", "Ready", "v1.34.0", { mode: "Pull" })] }, /^warning: gatekeeper is not running/],
  [{ outdated: ["ClusterRole x"] }, /^warning: the hub differs.*skerry init/],
  [{ replicas: [replica({ nats: "2.8.4" })] }, /^warning: NATS is 2.8.4/],
  [{ replicas: [replica({ nats: "2.9.25" })] }, /^warning: NATS is 2.9.25, which can skip/],
  [
    { replicas: [replica({ nats: "2.9.20", isReplicated: true })] },
    /^warning: NATS is 2.9.20, whose clusters/,
  ],
  [{ replicas: [replica({ nats: "2.9.21", isReplicated: true })] }, /^warning: .*never catch up.*2\.10\.16/],
  [{ replicas: [replica({ nats: "2.10.14", isReplicated: true })] }, /^warning: .*never catch up.*2\.10\.16/],
  [{ members: [member("a", "Ready", "v1.29.4-eks-1")] }, /^warning: a runs Kubernetes v1.29.4-eks-1/],
  [{ members: [member("a", "Ready", "v1.30.0")] }, /^warning: .*within 3 minor versions/],
])("fault %# is found once, with its remedy", (changes, expected) => {
  expect(trouble(changes)).toEqual([expect.stringMatching(expected)]);
});

test.each([
  { nats: "2.10.14", isReplicated: false },
  { nats: "2.10.16", isReplicated: true },
  { nats: "2.11.0", isReplicated: true },
])("NATS is in order as %o", (broker) => {
  expect(trouble({ replicas: [replica(broker)] })).toEqual([]);
});

test("with no service at work, neither the bus nor a member is called well", () => {
  const findings = diagnose({ ...healthy, replicas: { value: [] } });
  expect(findings.filter(({ area }) => area === "members").map(({ verdict }) => verdict)).toEqual([
    "unknown",
  ]);
  expect(findings.find(({ area }) => area === "bus")?.verdict).toBe("unknown");
});

test("what rests on the services is not called well while they cannot be seen", () => {
  const well = diagnose({ ...healthy, replicas: forbidden }).filter(({ verdict }) => verdict === "ok");
  expect(well.map(({ area }) => area)).toEqual(["hub", "bus"]);
});

test("a silent service's expired credential is named", () => {
  const expired = replica({ renewedAt: now - DAY, credential: { from: 0, until: now - DAY } });
  expect(trouble({ replicas: [expired] })).toContainEqual(
    expect.stringMatching(/^failure: the hub credential of .* expired/),
  );
});

test("a right that the caller lacks is never a failure, and is always told", () => {
  const keys = ["identity", "outdated", "replicas", "members", "credentials", "held", "events"];
  fc.assert(
    fc.property(fc.subarray(keys, { minLength: 1 }), (hidden) => {
      const verdicts = diagnose({
        ...healthy,
        ...Object.fromEntries(hidden.map((key) => [key, forbidden])),
      }).map(({ verdict }) => verdict);
      expect(new Set(verdicts.filter((verdict) => verdict !== "ok"))).toEqual(new Set(["unknown"]));
    }),
    { seed: 5 },
  );
});

test("what is renewed with a fifth of its life left is never near its end", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 600, max: 10 ** 9 }),
      fc.double({ min: 0, max: 0.8, noNaN: true }),
      (life, spent) => !isNearEnd({ from: 0, until: life * 1000 }, life * 1000 * spent),
    ),
    { seed: 5 },
  );
});

test("a replica reads back from its Lease", () => {
  const { renewedAt: _, ...told } = replica({
    trouble: "x",
    complaint: "y",
    credential: { from: 0, until: now },
  });
  expect(replicaOf(leaseOf(told, new Date(now)))).toEqual(told);
});

test("defaults do not make an object outdated, and a missing field or item does", () => {
  const wanted = { a: [{ b: 1 }], off: false, none: {} };
  expect(isContainedIn(wanted, { a: [{ b: 1, c: 2 }], d: 3 })).toBe(true);
  for (const stored of [undefined, { a: [{}] }, { a: [{ b: 1 }, { b: 1 }] }, { a: [{ b: 1 }], off: true }])
    expect(isContainedIn(wanted, stored)).toBe(false);
});
