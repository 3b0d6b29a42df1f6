/** Types each example's own commands, and checks what its comment promises. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { API_VERSION, clusterRef } from "@skerry/api";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../support/entry.ts";
import { eventually } from "../support/eventually.ts";
import { Example, EXAMPLES, PODS } from "../support/example.ts";
import { useFleet } from "../support/fleet.ts";
import { objectIn } from "../support/manifests.ts";
import { Release } from "../support/release.ts";

const fleet = await useFleet();
const { hub, members, lab } = fleet;
const POD = ["spec", "template", "spec"];
const containersOf = async (workload) =>
  (await fleet.inMembers(workload, ...POD, "containers")).map((containers) => containers?.[0]);

/** Applies the example, and changes its image once the first revision is everywhere. */
async function beginRelease(example: Example, summary: string): Promise<Release> {
  const web = new Release(fleet, example.object("Deployment/web"));
  await example.type("apply");
  await web.untilReleased({ status: "True" });
  await example.until("Deployment/web", summary);
  await example.type("set image");
  return web;
}

/** These are run by the story of their capability, in e2e. */
const ELSEWHERE = {
  clusterset: "slow/exports/options.ts",
  events: "slow/events.slow.ts",
  failover: "slow/scheduling/failover.ts",
  hello: "src/stories/applications.ts",
  helm: "slow/arrival/helm.ts",
  machines: "real/tenancy/example.ts",
  tenant: "real/tenancy/beginning.ts",
  "virtual-nodes": "slow/virtual/policies.ts",
};

const STORIES: Record<string, (example: Example) => Promise<void>> = {
  async adoption(example) {
    const web = example.object("Deployment/web");
    const pods = async () => (await members[0].list(PODS, "legacy")).map(({ metadata }) => metadata.uid);
    const isOwned = async () => (await members[0].get(web)).metadata.labels?.["skerry.dev/hub"] !== undefined;
    await example.type("member-1 apply");
    await eventually(async () => (await pods()).length, 2);
    const before = await pods();

    await example.type("kubectl apply");
    await example.until("Deployment/web", "member-1=2:Conflict");
    await example.type("patch");
    await example.until("Deployment/web", "member-1=2:Ready");
    expect(await isOwned()).toBe(true);
    await example.type("delete");
    await eventually(isOwned, false);
    expect(await pods()).toEqual(before);

    await members[0].delete(web);
    await example.remove();
  },

  async autoscaling(example) {
    await example.type("apply");
    await example.until("Deployment/web", "member-1=1:Ready member-2=1:Ready member-3=1:Ready");
    await example.type("annotate");
    await example.until("Deployment/web", "member-1=2:Ready member-2=2:Ready member-3=2:Ready");
    await example.remove();
  },

  /** The lab's own load balancers stand in for Azure's, which slow/azure-lab.slow.ts has. */
  async azure(example) {
    await example.type("apply");
    for (const service of ["Service/web", "Service/admin"]) {
      const addresses = async () =>
        (await hub.get(example.object(service))).status.loadBalancer.ingress?.map(({ ip }) => ip) ?? [];
      await eventually(async () => (await addresses()).some((ip) => ip.startsWith("198.18.")), true);
      expect(await fleet.inMembers(example.object(service))).toEqual([true, true, true]);
    }
    await example.remove();
  },

  async "custom-kinds"(example) {
    const crd = example.object("CustomResourceDefinition/queues.messaging.example.test");
    for (const words of ["kind.yaml", "Established", "queue.yaml"]) await example.type(words);
    await example.until("Queue/orders", "member-1=3:Applied member-2=2:Applied");
    expect(await fleet.inMembers(example.object("Secret/orders"))).toEqual([true, true, false]);

    await Promise.all([example.type("member-1"), example.type("member-2")]);
    await example.until("Queue/orders", "member-1=3:Ready member-2=2:Ready");
    await eventually(() => hub.get(example.object("Queue/orders")), { status: { up: 5, waiting: 42 } });

    await example.remove();
    await hub.delete(example.object(`ResourceType/${crd.metadata.name}`));
    await hub.delete(crd);
    await eventually(() => fleet.inMembers(crd), [false, false, false]);
  },

  async dependencies(example) {
    await example.type("apply");
    await example.until("Deployment/api", "member-1=1:Ready");
    for (const follower of ["ServiceAccount/api", "ConfigMap/api", "Secret/api", "Service/api"])
      await eventually(() => fleet.inMembers(example.object(follower)), [true, false, false]);
    expect(await fleet.inMembers(example.object("ConfigMap/unused"))).toEqual([false, false, false]);
    await example.remove();
  },

  async import(example) {
    await example.type("app.yaml");
    await example.type("skerry import");
    await example.until("Deployment/web", "member-1=2:Ready member-2=1:Ready");
    await eventually(
      () => containersOf(example.object("Deployment/web")),
      [{ image: "nginx:1.27" }, { image: "nginx:1.28" }, undefined],
    );
    await example.remove();
    for (const kind of ["PropagationPolicy", "OverridePolicy"])
      await hub.delete(objectIn("migrated")(API_VERSION, kind, "web"));
  },

  async jobs(example) {
    const job = example.object("Job/report");
    await example.type("apply");
    await eventually(() => hub.get(job), { status: { succeeded: 6, completionTime: expect.any(String) } });
    expect(await fleet.inMembers(job, "status", "succeeded")).toEqual([2, 2, 2]);
    await example.remove();
  },

  async overrides(example) {
    await example.type("apply");
    await example.until("Deployment/web", "member-1=1:Ready member-2=1:Ready member-3=1:Ready");
    expect(await containersOf(example.object("Deployment/web"))).toMatchObject([
      { image: "nginx:1.27", env: [{ value: "member-1" }] },
      { image: "mirror.example.test/library/nginx:1.27", env: [{ value: "member-2" }] },
      { image: "nginx:1.27", env: [{ value: "member-3" }] },
    ]);
    expect(await example.type("get configmap")).toContain("host: db.member-2.example.test # A patch keeps");
    await example.remove();
  },

  async plan(example) {
    expect(await example.type("plan")).toMatch(/~ eu-1 +4 -> 7 replicas\n +\+ eu-2 +3 replicas\n\n/);
  },

  async rollout(example) {
    const web = await beginRelease(example, "member-1=2:Ready member-2=2:Ready member-3=2:Ready");
    await web.untilPausedAt(2);
    await web.untilPods("1 nginx:1.27, 1 nginx:1.28", "2 nginx:1.27", "2 nginx:1.27");
    await example.remove();
  },

  async scheduling(example) {
    await Promise.all([example.type("region=eu"), example.type("region=us")]);
    await example.type("apply -f examples/scheduling/app.yaml");
    await example.until("Deployment/crunch", "member-2=2:Ready member-3=6:Ready");
    await eventually(() => fleet.placementOf(example.object("Deployment/web")), {
      status: { summary: expect.stringMatching(/^member-[12]=1:Ready member-3=1:Ready$/) },
    });
    await example.type("apply -f examples/scheduling/profile.yaml");
    await example.until("Deployment/cache", "member-3=1:Ready");

    await example.remove();
    await hub.delete(example.object("SchedulerProfile/dense"));
  },

  /** As far as simulated nodes go. slow/storage.slow.ts has the fail-over. */
  async storage(example) {
    const [member] = members;
    const claim = objectIn("ledger")("v1", "PersistentVolumeClaim", "data-db-0");
    await example.type("apply");
    await eventually(() => member.get(example.object("StatefulSet/db")), { status: { readyReplicas: 1 } });
    expect(await member.get(claim)).toMatchObject({
      spec: { storageClassName: "three-replicas" },
      status: { phase: "Bound" },
    });
    await example.remove(member);
    await member.delete(claim);
    await member.delete(example.object("StorageClass/three-replicas"));
  },

  async traffic(example) {
    const canary = objectIn("beta")("networking.k8s.io/v1", "Ingress", "web-canary");
    const web = await beginRelease(example, "member-1=2:Ready");
    await web.untilPausedAt(1);
    await web.untilPods("2 nginx:1.27, 1 nginx:1.28", "", "");
    expect((await members[0].get(canary)).metadata.annotations).toMatchObject({
      "nginx.ingress.kubernetes.io/canary-weight": "20",
      "nginx.ingress.kubernetes.io/canary-by-header": "x-beta",
    });
    await example.remove();
  },
};

test("every example has a story, and a row in the README", () => {
  const folders = readdirSync(EXAMPLES, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);
  expect(Object.keys({ ...STORIES, ...ELSEWHERE }).toSorted()).toEqual(folders.toSorted());
  for (const [name, story] of Object.entries(ELSEWHERE))
    expect(readFileSync(join(ROOT, "e2e", story), "utf8"), story).toMatch(
      new RegExp(`examples/${name}(/\\S+)?"|new Example\\(fleet, "${name}"`),
    );
  const readme = readFileSync(join(EXAMPLES, "README.md"), "utf8");
  expect(folders.filter((name) => !readme.includes(`| [${name}](${name}/`))).toEqual([]);
});

describe("an example does what it says", () => {
  // They mostly wait, so all begin at once. Concurrent tests would go five at a time.
  const running = new Map<string, Promise<void>>();
  beforeAll(() => {
    for (const [name, story] of Object.entries(STORIES)) running.set(name, story(new Example(fleet, name)));
    // A failure is reported by its own test, which may begin later.
    void Promise.allSettled(running.values());
  });
  // The scheduling example labels the members, which other files share. It may fail, or never end.
  afterAll(async () => {
    for (const name of lab.members)
      await hub.patch(clusterRef(name), { metadata: { labels: { region: null } } });
  });

  test.each(Object.keys(STORIES))("%s", (name) => running.get(name));
});
