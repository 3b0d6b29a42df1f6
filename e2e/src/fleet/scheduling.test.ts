import { API_VERSION, clusterRef, GROUP, WITHDRAWAL_REQUEST } from "@skerry/api";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { consoleAs } from "../support/console.ts";
import { useFleet } from "../support/fleet.ts";
import {
  configMap,
  deployment,
  EVENLY,
  hungry,
  namespace,
  only,
  overridePolicy,
  policy,
  refusalOf,
  weighted,
} from "../support/manifests.ts";
import { resizeNode } from "../support/nodes.ts";
import { ok, refused, run } from "../support/run.ts";
import { ENTRY } from "../support/entry.ts";

const fleet = await useFleet();
const { hub, members } = fleet;
const NS = "scheduling";
const policyFor = (name, spec) => policy(NS, { resourceSelectors: [{ name }], ...spec }, name);
const podsOf = async (member, app) =>
  (await member.list({ apiVersion: "v1", kind: "Pod" }, NS))
    .map(({ metadata }) => metadata.name)
    .filter((name) => name.startsWith(app));

beforeAll(() => hub.put(namespace(NS)));
afterAll(() => hub.delete(namespace(NS)));

test("a 20-CPU pod goes to the one node that can hold it, and a second waits there with a condition", async () => {
  await resizeNode(fleet, members[2], 24);
  const big = hungry(NS, "big", 1, "20");
  await hub.put(policyFor("big", { mode: "Divide" }), big);
  await fleet.until(big, "member-3=1:Ready");
  expect(await ok(fleet.skerry("explain", "deploy/big", "-n", NS))).toMatch(
    /member-1 +- +- +0 +- +no node or quota has room/,
  );

  await hub.patch(big, { spec: { replicas: 2 } });
  await expect
    .poll(() => fleet.condition(big, "Fits"))
    .toMatchObject({ status: "False", message: expect.stringContaining("member-3: no room for 1") });
  expect(await fleet.inMembers(big, "spec", "replicas")).toEqual([undefined, undefined, 2]);
  await hub.delete(big);
});

test("a StatefulSet's pods have other ordinals in each member, and a Job's work is done once", async () => {
  const { spec } = deployment(NS, "db", 4);
  const claims = [
    {
      metadata: { name: "data" },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    },
  ];
  const set = {
    ...deployment(NS, "db", 4),
    kind: "StatefulSet",
    spec: { ...spec, serviceName: "db", volumeClaimTemplates: claims },
  };
  const template = { spec: { restartPolicy: "Never", containers: [{ name: "work", image: "work:1" }] } };
  const job = {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { namespace: NS, name: "work" },
    spec: { parallelism: 3, completions: 6, template },
  };
  await hub.put(
    policyFor("db", weighted({ "member-1": 1, "member-2": 1 })),
    policyFor("work", EVENLY),
    set,
    job,
  );

  await expect
    .poll(() => Promise.all(members.map((member) => podsOf(member, "db-"))))
    .toEqual([["db-0", "db-1"], ["db-1000", "db-1001"], []]);
  await expect.poll(() => fleet.inMembers(job, "status", "succeeded")).toEqual([2, 2, 2]);
});

test("a move keeps the old replicas, and their configuration, until the new ones are ready", async () => {
  const [web, settings] = [deployment(NS, "moving", 2), configMap(NS, "moving")];
  const noPods = {
    apiVersion: "v1",
    kind: "ResourceQuota",
    metadata: { namespace: NS, name: "none" },
    spec: { hard: { pods: "0" } },
  };
  await hub.put(policyFor("moving", { mode: "Divide", ...only("member-1") }), web, settings);
  await fleet.until(web, "member-1=2:Ready");
  await members[2].put(noPods);
  await expect.poll(async () => (await members[2].get(noPods)).status?.hard).toEqual({ pods: "0" });

  await hub.put(policyFor("moving", { mode: "Divide", ...only("member-3") }));
  await fleet.until(web, "member-1=2:Ready member-3=2:Progressing");
  await fleet.until(settings, "member-1:Applied member-3:Applied");
  await ok(hub.kubectl(`-n ${NS} wait --for=condition=Available deployment/moving --timeout=30s`));
  await expect
    .poll(() => ok(fleet.skerry("explain", "deployment/moving", "-n", NS)))
    .toMatch(/Moving.*\n(.*\n)*.*member-3 is Progressing: .*quota/);

  await members[2].delete(noPods);
  await expect.poll(() => fleet.inMembers(settings)).toEqual([false, false, true]);
  expect(await fleet.inMembers(web, "status", "availableReplicas")).toEqual([undefined, undefined, 2]);
});

test("a move ends where an override leaves fewer replicas than the share", async () => {
  const web = deployment(NS, "shrunk", 3);
  const jsonPatch = [{ op: "replace", path: "/spec/replicas", value: 1 }];
  await hub.put(
    overridePolicy(NS, { name: "shrunk" }, [{ clusters: ["member-2"], jsonPatch }]),
    policyFor("shrunk", { mode: "Divide", ...only("member-1") }),
    web,
  );
  await fleet.until(web, "member-1=3:Ready");

  await hub.put(policyFor("shrunk", { mode: "Divide", ...only("member-2") }));
  await fleet.until(web, "member-2=3:Ready");
  expect(await fleet.inMembers(web, "status", "availableReplicas")).toEqual([undefined, 1, undefined]);
});

test("what only followed goes with its leaders, though the scheduler cannot write it until their copies have gone", async () => {
  const led = (name) => {
    const [leader, follower] = [configMap(NS, name), configMap(NS, `${name}-led`)];
    leader.metadata.annotations = { "skerry.dev/depends-on": `ConfigMap/${name}-led` };
    return { leader, follower, rules: policyFor(name, only("member-1")) };
  };
  const pairs = [led("withdrawn"), led("deleted")];
  const [withdrawn, deleted] = pairs;
  const all = pairs.flatMap(({ leader, follower }) => [follower, leader]);
  await hub.put(...pairs.map(({ rules }) => rules), ...all);
  for (const one of all) await fleet.until(one, "member-1:Applied");
  for (const { rules } of pairs) await hub.delete(rules);
  for (const one of all) await fleet.until(one, "member-1:Frozen");

  const [rule, binding] = refusalOf("placements", "no-thaw", "'not now'", await hub.minor());
  Object.assign(rule.spec.matchConstraints.resourceRules[0], {
    apiGroups: [GROUP],
    apiVersions: ["*"],
    operations: ["UPDATE"],
  });
  rule.spec.validations[0].expression = "!object.metadata.name.endsWith('-led-configmap')";
  await hub.put(rule, binding);
  onTestFinished(() => Promise.all([hub.delete(binding), hub.delete(rule)]));
  const probe = `-n ${NS} label placement/deleted-led-configmap a=b --dry-run=server`;
  await expect.poll(async () => (await hub.kubectl(probe)).output).toContain("not now");

  const request = { metadata: { annotations: { [WITHDRAWAL_REQUEST]: "Delete" } } };
  await hub.patch(await fleet.placementOf(withdrawn.leader), request);
  await hub.delete(deleted.leader);
  for (const { leader } of pairs) await expect.poll(() => members[0].get(leader)).toBeUndefined();
  await fleet.roundTrip();
  for (const { leader } of pairs) expect.soft(await fleet.placementOf(leader)).toBeDefined();

  await hub.delete(binding);
  for (const one of all) await expect.poll(() => fleet.placementOf(one)).toBeUndefined();
  for (const { follower } of pairs) expect(await members[0].get(follower)).toBeUndefined();
});

test("plan shows what an edit would do and writes nothing, and under ApplyLater the edit waits for the object", async () => {
  const web = deployment(NS, "later", 4);
  const later = (...names) =>
    policyFor("later", { mode: "Divide", applyPolicy: "ApplyLater", ...only(...names) });
  await hub.put(later("member-1"), web);
  await fleet.until(web, "member-1=4:Ready");

  const edited = deployment(NS, "later", 4, "app:2");
  const plan = async (...manifests) =>
    JSON.parse(
      await ok(
        run(
          process.execPath,
          [ENTRY, "plan", "-f", "-", "-o", "json", ...hub.flags],
          manifests.map((m) => JSON.stringify(m)).join("\n"),
        ),
      ),
    );
  const before = await fleet.placementOf(web);
  expect((await plan(later("member-2"), web)).changes).toEqual([]);
  expect((await plan(later("member-2"), edited)).changes).toMatchObject([
    { cluster: "member-1", action: "delete", from: 4 },
    { cluster: "member-2", action: "create", to: 4 },
  ]);
  expect([await fleet.placementOf(web), (await hub.get(web)).metadata.generation]).toEqual([before, 1]);

  await hub.put(later("member-2"));
  await expect.poll(() => fleet.condition(web, "Scheduled")).toMatchObject({ reason: "PolicyDeferred" });
  expect((await fleet.placementOf(web)).spec).toMatchObject({
    policy: { generation: 1, latestGeneration: 2 },
    clusters: [{ name: "member-1" }],
  });
  await hub.put(edited);
  await fleet.until(web, "member-2=4:Ready");
});

test("lifting a taint moves nothing, and rebalance does", async () => {
  const taint = (taints) => hub.patch(clusterRef("member-3"), { spec: { taints } });
  const web = deployment(NS, "uneven", 6);
  onTestFinished(() => taint(null));
  await taint([{ key: "gpu", effect: "NoSchedule" }]);
  // Clusters are watched apart from other objects. The console shares the scheduler's view of them in this lab.
  const viewer = consoleAs(fleet.lab.consoleUrl, fleet.lab.consoleToken);
  await expect.poll(() => viewer.get("/members/member-3")).toMatchObject({ taints: [{ key: "gpu" }] });
  await fleet.roundTrip(["member-1", "member-2"]);
  await hub.put(policyFor("uneven", EVENLY), web);
  await fleet.until(web, "member-1=3:Ready member-2=3:Ready");

  await taint(null);
  await fleet.roundTrip();
  expect(await fleet.inMembers(web)).toEqual([true, true, false]);
  expect(await ok(fleet.skerry("rebalance", "deployment/uneven", "-n", NS))).toContain("1 workload");
  await fleet.until(web, "member-1=2:Ready member-2=2:Ready member-3=2:Ready");
  expect((await fleet.placementOf(web)).metadata.annotations ?? {}).toEqual({});
});

test("a plug-in that is not on the allow-list is not called, and the decision waits", async () => {
  const webhooks = [{ name: "outside", urlPrefix: "http://127.0.0.1:1", filterPath: "filter" }];
  const profile = {
    apiVersion: API_VERSION,
    kind: "SchedulerProfile",
    metadata: { name: "outside" },
    spec: { webhooks },
  };
  const web = deployment(NS, "asked", 1);
  await hub.put(profile, policyFor("asked", { schedulerProfile: "outside" }), web);
  await expect
    .poll(() => fleet.condition(web, "Scheduled"))
    .toMatchObject({ reason: "PluginFailed", message: expect.stringContaining("--allow-urls") });

  await hub.put({ ...profile, spec: { plugins: [{ name: "MostAllocated" }] } });
  await fleet.until(web, "member-1=1:Ready member-2=1:Ready member-3=1:Ready");
  await hub.delete(profile);
});

test.each([
  [{ failover: { after: "soon" } }, "spec.failover.after"],
  [{ maxClusters: 1, spread: [{ topologyKey: "region", minDomains: 2 }] }, "spec.maxClusters"],
  [{ tolerations: [{ value: "x" }] }, "spec.tolerations[0].operator"],
])("the hub refuses %j", async (spec, field) => {
  expect(await refused(hub.kubectl("apply -f -", policyFor("bad", spec)))).toContain(field);
});

test.each([
  [["drain", "nobody"], "no member named nobody"],
  [["explain", "web"], "KIND/NAME"],
  [["rebalance", "deployment/none"], "there is no Deployment default/none"],
])("%j is refused", async (args, words) => {
  expect(await refused(fleet.skerry(...args))).toContain(words);
});
