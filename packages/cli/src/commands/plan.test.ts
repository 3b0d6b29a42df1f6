import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { plan } from "./plan.ts";

const folder = mkdtempSync(join(tmpdir(), "skerry-plan-"));
const file = join(folder, "all.yaml");
afterAll(() => rmSync(folder, { recursive: true }));

async function offline(documents, options = { output: "json" }) {
  writeFileSync(
    file,
    documents
      .map((document) => (typeof document === "string" ? document : JSON.stringify(document)))
      .join("\n---\n"),
  );
  const log = vi.spyOn(console, "log").mockImplementation(() => undefined);
  try {
    await plan(
      { filename: [file], offline: true, kubeconfig: "/nonexistent", ...options },
      new AbortController().signal,
    );
    const text = log.mock.calls.join("\n");
    return options.output ? JSON.parse(text) : text;
  } finally {
    log.mockRestore();
  }
}

const own = (kind, name, spec, more) => ({
  apiVersion: "skerry.dev/v1alpha1",
  kind,
  metadata: { name },
  spec,
  ...more,
});
const cluster = (name, cpu) =>
  own("Cluster", name, undefined, cpu === undefined ? {} : { status: { resources: { available: { cpu } } } });
const policy = (spec) =>
  own("PropagationPolicy", "all", { resourceSelectors: [{}], mode: "Divide", ...spec });
const resource = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
const running = (clusters) => own("Placement", "web-deployment", { resource, clusters });
const web = (replicas, cpu = "1") => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: { replicas, template: { spec: { containers: [{ resources: { requests: { cpu } } }] } } },
});

test("prints the placements as scripts expect them", async () => {
  const clusters = [
    { name: "a", maxReplicas: 9 },
    { name: "b", maxReplicas: 1 },
  ];
  const { placements } = await offline([
    cluster("a", "1e3"),
    cluster("b", 0.5),
    policy({ clusters }),
    web(12, "500m"),
  ]);
  expect(placements).toEqual([
    {
      resource: { ...resource, namespace: "default" },
      clusters: [
        { name: "a", replicas: 9 },
        { name: "b", replicas: 1 },
      ],
      unplaced: 2,
    },
  ]);
});

test("tells people what would be created, scaled and deleted", async () => {
  const fleet = ["a", "b", "c"].map((name) => cluster(name));
  const today = running([
    { name: "a", replicas: 1 },
    { name: "c", replicas: 3 },
  ]);
  const text = await offline(
    [...fleet, today, policy({ clusters: [{ name: "a" }, { name: "b" }] }), web(4)],
    {},
  );
  expect(text.split("\n")).toEqual([
    "Deployment default/web, by PropagationPolicy all",
    "  ~ a   1 -> 2 replicas",
    "  + b   2 replicas",
    "  - c   3 replicas",
    "",
    "Copies: 1 to create, 0 to update, 1 to scale, 1 to delete. 0 objects unchanged.",
  ]);
});

describe("overrides and dependencies", () => {
  const fleet = [cluster("a"), cluster("b"), cluster("c")];
  const regional = (...rules) =>
    own("OverridePolicy", "regional", { resourceSelectors: [{ name: "web" }], rules });
  const app = (container) => ({
    ...web(3),
    spec: {
      replicas: 3,
      template: { spec: { containers: [{ name: "web", image: "web:1", ...container }] } },
    },
  });

  test("show as a diff, once for members that are sent the same", async () => {
    const text = await offline(
      [...fleet, policy(), regional({ clusters: ["b", "c"], image: { tag: "2" } }), app()],
      {},
    );
    expect(text.split("\n").slice(1, -2)).toEqual([
      "  + a   1 replica",
      "  + b   1 replica",
      "      @@ -10,5 +10,5 @@",
      "         template:",
      "           spec:",
      "             containers:",
      "      -        - image: web:1",
      "      +        - image: web:2",
      "                 name: web",
      "  + c   1 replica",
      "      as in b",
    ]);
  });

  test("a rule that fails holds back one member", async () => {
    const rule = { clusters: ["b"], env: { set: { ZONE: "${cluster.labels.zone}" } } };
    const { changes, warnings } = await offline([...fleet, policy(), regional(rule), app()]);
    expect(changes.map((change) => change.cluster)).toEqual(["a", "c"]);
    expect(warnings).toMatchObject([{ message: expect.stringMatching(/held back from b: .*zone/) }]);
  });

  test("a dependency goes along, and one that is missing is named", async () => {
    const { changes, warnings } = await offline([
      ...fleet,
      policy({ resourceSelectors: [{ kind: "Deployment" }], clusters: [{ name: "b" }] }),
      app({ envFrom: [{ configMapRef: { name: "settings" } }, { secretRef: { name: "keys" } }] }),
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" } },
    ]);
    expect(changes.map((change) => `${change.resource.name} ${change.cluster}`)).toEqual([
      "web b",
      "settings b",
    ]);
    expect(warnings).toMatchObject([{ message: expect.stringContaining("it needs Secret keys") }]);
  });
});

test("a selector that matches nothing loses nothing, and is named", async () => {
  const today = [{ name: "a", replicas: 4 }];
  const result = await offline([
    cluster("a"),
    running(today),
    policy({ clusterSelector: { matchLabels: { no: "such" } } }),
    web(4),
  ]);
  expect(result).toMatchObject({
    placements: [{ clusters: today }],
    changes: [],
    warnings: [{ message: expect.stringContaining("spec.clusterSelector") }],
  });
});

test.each([
  ["no Cluster", [policy(), web(1)], /no Cluster among the files/],
  [
    "a minimum above its maximum",
    [cluster("a"), policy({ clusters: [{ name: "a", minReplicas: 2, maxReplicas: 1 }] })],
    /all.yaml:3: spec.clusters\[0\].minReplicas/,
  ],
  ["quoted replicas", [cluster("a"), web("6")], /all.yaml:3: spec.replicas: must be a whole number/],
  [
    "a request that is no quantity",
    [cluster("a"), web(1, "lots")],
    /all.yaml:3: .*requests.cpu: must be a quantity/,
  ],
  [
    "two versions of an object",
    [web(1), web(2)],
    /all.yaml:3: Deployment default\/web is also in .*all.yaml:1/,
  ],
  [
    "two Placements for one object",
    [cluster("a"), running([]), { ...running([]), metadata: { name: "other" } }],
    /both for Deployment default\/web/,
  ],
  ["a misspelt kind", [own("PropagationPolcy", "all", {})], /Skerry has no kind PropagationPolcy/],
])("refuses %s", async (_, documents, message) => {
  await expect(offline(documents)).rejects.toThrow(message);
});

const inputs = process.env.SKERRY_TEST_INPUTS;

describe.skipIf(!inputs)("the peers' own figures", () => {
  test("come out of the whole scheduler too", async () => {
    for (const { name, strategy, avoidDisruption, replicas, clusters, expected } of JSON.parse(
      readFileSync(join(inputs, "placement-cases.json"), "utf8"),
    )) {
      const documents = clusters.map(({ name: member, capacity, current = 0 }) =>
        cluster(member, capacity === undefined ? undefined : Math.max(0, capacity - current)),
      );
      // Free room cannot be less than none, so a capacity below what runs is given as a maximum.
      const entries = clusters.map(({ capacity = Infinity, current = 0, ...entry }) =>
        capacity < current ? { ...entry, maxReplicas: capacity } : entry,
      );
      const today = clusters
        .filter(({ current }) => current)
        .map(({ name: member, current }) => ({ name: member, replicas: current }));
      const { placements } = await offline([
        ...documents,
        running(today),
        policy({ strategy, avoidDisruption, clusters: entries }),
        web(replicas),
      ]);

      const got = Object.fromEntries(
        clusters.map(({ name: member }) => [
          member,
          placements[0].clusters.find((share) => share.name === member)?.replicas ?? 0,
        ]),
      );
      expect(got, name).toEqual(expected);
      expect(
        Object.values(expected).reduce((sum, count) => sum + count, placements[0].unplaced),
        name,
      ).toBe(replicas);
    }
  });
});
