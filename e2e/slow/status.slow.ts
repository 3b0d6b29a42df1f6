import { API_VERSION, clusterRef, conditionOf } from "@skerry/api";
import { type Manifest, refOf, valueAt } from "@skerry/kube";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { useFleet } from "../src/support/fleet.ts";
import { clusterPolicy, deployment, EVENLY, namespace, policy } from "../src/support/manifests.ts";
import { storedEvents } from "../src/support/nats.ts";
import { ok, skerry } from "../src/support/run.ts";
import { signal, type Site } from "../src/support/site.ts";

const fleet = await useFleet();
afterAll(() => skerry("down", "--dir", fleet.lab.dir));
const { hub, members } = fleet;

/** Everything in `same` is duplicated, and everything in `split` divided. */
const object = (apiVersion: string, kind: string, path: string, spec: object, metadata = {}): Manifest => {
  const [inNamespace, name = ""] = path.split("/");
  return { apiVersion, kind, metadata: { namespace: inNamespace || undefined, name, ...metadata }, spec };
};
const podSpec = (image = "app:1", more = {}) => ({ containers: [{ name: "app", image }], ...more });
const workload = (kind: string, path: string, spec: object, metadata = {}, image = "app:1") => {
  const labels = { app: path.split("/")[1] };
  const template = { metadata: { labels }, spec: podSpec(image) };
  return object("apps/v1", kind, path, { selector: { matchLabels: labels }, template, ...spec }, metadata);
};
const jobSpec = (spec = {}, image = "app:1") => ({
  template: { spec: podSpec(image, { restartPolicy: "Never" }) },
  ...spec,
});
const job = (path: string, spec = {}, image = "app:1") =>
  object("batch/v1", "Job", path, jobSpec(spec, image));
/** A drift that changes no pod, in one of the few fields of a StatefulSet that every version lets change. */
const PARTITIONED = { spec: { updateStrategy: { rollingUpdate: { partition: 1 } } } };
const BY_HELM = { annotations: { "meta.helm.sh/release-name": "shop" } };

const statusOf = async (manifest: Manifest) => (await hub.get(manifest))?.["status"];
const until = (manifest: Manifest, status: object) =>
  expect.poll(() => statusOf(manifest)).toMatchObject(status);
const condition = async (manifest: Manifest, type: string) =>
  conditionOf((await statusOf(manifest))?.conditions, type);
const everywhere = (state: string) => members.map(({ context }) => `${context}${state}`).join(" ");
const wait = (what: string) => ok(hub.kubectl(`wait --timeout=120s ${what}`));

/** Does what a kubelet or an operator would, once the copy is there. */
async function say(member: Site, manifest: Manifest, status: object): Promise<void> {
  await expect.poll(() => member.get(manifest)).toBeDefined();
  await member.kube.patch(refOf(manifest), { status }, signal, "status");
}

const web = workload("Deployment", "same/web", { replicas: 2 }, BY_HELM);
const store = workload("StatefulSet", "split/store", { replicas: 3 });
const agent = workload("DaemonSet", "same/agent", {});
const pod = object("v1", "Pod", "same/single", podSpec());
const balanced = object("v1", "Service", "same/web", { type: "LoadBalancer", ports: [{ port: 80 }] });
const storage = { accessModes: ["ReadWriteOnce"], storageClassName: "plain" };
const claim = object("v1", "PersistentVolumeClaim", "same/data", {
  ...storage,
  resources: { requests: { storage: "1Gi" } },
});
const volume = object("v1", "PersistentVolume", "/spare", {
  ...storage,
  storageClassName: "spare",
  capacity: { storage: "1Gi" },
  csi: { driver: "example.test", volumeHandle: "spare" },
});
const nightly = object("batch/v1", "CronJob", "same/nightly", {
  schedule: "0 0 29 2 *",
  jobTemplate: { spec: jobSpec() },
});

const integer = { type: "integer" };
const widgets: Manifest = object(
  "apiextensions.k8s.io/v1",
  "CustomResourceDefinition",
  "/widgets.example.test",
  {
    group: "example.test",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        subresources: {
          status: {},
          scale: { specReplicasPath: ".spec.size", statusReplicasPath: ".status.size" },
        },
        schema: {
          openAPIV3Schema: {
            type: "object",
            properties: {
              spec: { type: "object", properties: { size: integer } },
              status: {
                type: "object",
                properties: {
                  size: integer,
                  observedGeneration: integer,
                  queued: { ...integer, maximum: 100 },
                  phase: { type: "string" },
                  conditions: {
                    type: "array",
                    items: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
                  },
                },
              },
            },
          },
        },
      },
    ],
  },
);
const widget = object("example.test/v1", "Widget", "split/first", { size: 6 });

beforeAll(async () => {
  await hub.put(namespace("same"), namespace("split"), policy("same"), policy("split", EVENLY), widgets);
  await hub.put(clusterPolicy("volumes", [{ kind: "PersistentVolume" }]));
});

test("a Deployment has its progress coalesced, and shows each member's status", async () => {
  const counted = deployment("split", "counted", 6);
  await fleet.settle();
  const writes = fleet.recordWrites();
  const began = performance.now();
  await hub.put(counted);
  await wait("-n split deployment/counted --for=condition=Available");
  await fleet.until(counted, everywhere("=2:Ready"));

  // The first is the user's own. Pods that are slow to start add at most two writes a second.
  const allowed = Math.max(8, 4 + (2 * (performance.now() - began)) / 1000);
  expect(
    1 + writes().filter((write) => /^hub.*(counted|placements\?)/.test(write)).length,
  ).toBeLessThanOrEqual(allowed);
  const copies = (await fleet.placementOf(counted))?.status?.clusters;
  expect(copies?.map(({ status }) => status?.["readyReplicas"])).toEqual([2, 2, 2]);
});

describe("built-in kinds", () => {
  // karmada-io/karmada#2218
  test("a duplicated Deployment of Helm's has the counts and conditions that Argo CD and kstatus wait for", async () => {
    await hub.put(web);
    await ok(hub.kubectl("-n same rollout status deployment/web --timeout=120s"));
    await until(web, {
      observedGeneration: 1,
      replicas: 2,
      updatedReplicas: 2,
      readyReplicas: 2,
      availableReplicas: 2,
    });
    expect(await condition(web, "Progressing")).toMatchObject({
      status: "True",
      reason: "NewReplicaSetAvailable",
    });

    const budget = object("policy/v1", "PodDisruptionBudget", "same/web", {
      minAvailable: 1,
      selector: { matchLabels: { app: "web" } },
    });
    await hub.put(budget);
    await until(budget, { observedGeneration: 1, expectedPods: 6, currentHealthy: 6, disruptionsAllowed: 3 });
    await wait("-n same pdb/web --for=condition=DisruptionAllowed");
  });

  // karmada-io/karmada#4866
  test("a StatefulSet rolls out, and its observed generation is the hub's though the members' differ", async () => {
    await hub.put(store);
    await ok(hub.kubectl("-n split rollout status statefulset/store --timeout=120s"));
    await members[0].patch(store, PARTITIONED);
    await expect.poll(() => fleet.inMembers(store, "status", "observedGeneration")).toEqual([3, 1, 1]);

    await hub.put(workload("StatefulSet", "split/store", { replicas: 3 }, {}, "app:2"));
    await ok(hub.kubectl("-n split rollout status statefulset/store --timeout=120s"));
    const status = await statusOf(store);
    expect(status).toMatchObject({
      observedGeneration: 2,
      replicas: 3,
      readyReplicas: 3,
      updatedReplicas: 3,
    });
    expect(await fleet.inMembers(store, "status", "updateRevision")).toEqual(
      Array(3).fill(status.updateRevision),
    );
  });

  test("a ReplicaSet counts its replicas, and an HPA those of its copies", async () => {
    const set = workload("ReplicaSet", "split/set", { replicas: 3 });
    const scaler = object("autoscaling/v2", "HorizontalPodAutoscaler", "split/set", {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "ReplicaSet", name: "set" },
      maxReplicas: 1,
    });
    await hub.put(set, scaler);
    await until(set, { observedGeneration: 1, replicas: 3, fullyLabeledReplicas: 3, availableReplicas: 3 });
    await until(scaler, { currentReplicas: 3 });
    await wait("-n split hpa/set --for=condition=AbleToScale");
  });

  // kubewharf/kubeadmiral#35
  test("a DaemonSet, a CronJob, a Service, an Ingress, a claim and a volume have the fleet's status", async () => {
    const ingress = object("networking.k8s.io/v1", "Ingress", "same/web", {
      defaultBackend: { service: { name: "web", port: { number: 80 } } },
    });
    await hub.put(agent, nightly, balanced, ingress, claim, volume);

    await ok(hub.kubectl("-n same rollout status daemonset/agent --timeout=120s"));
    expect(await statusOf(agent)).toMatchObject({ desiredNumberScheduled: 9, numberAvailable: 9 });
    await until(balanced, {
      loadBalancer: { ingress: Array(3).fill({ ip: expect.stringMatching(/^198\.18\./) }) },
    });
    await until(claim, { phase: "Bound", capacity: { storage: "1Gi" } });
    await until(volume, { phase: "Available" });

    const day = (index: number) => `2020-01-0${index + 1}T00:00:00Z`;
    const addresses = members.map(({ context }) => ({ hostname: `${context}.example.test` }));
    for (const [index, member] of members.entries()) {
      await say(member, ingress, { loadBalancer: { ingress: [addresses[index]] } });
      await say(member, nightly, { lastSuccessfulTime: day(index) });
    }
    await until(ingress, { loadBalancer: { ingress: addresses } });
    await until(nightly, { lastSuccessfulTime: day(0) });
  });

  test("a Pod is Ready when every copy is, and a hook Pod ends when every copy has", async () => {
    const hook = object("v1", "Pod", "same/hook", podSpec("app:1", { restartPolicy: "Never" }));
    await hub.put(pod, hook);
    await wait("-n same pod/single pod/hook --for=condition=Ready");
    expect(await ok(hub.kubectl("-n same get pod single"))).toMatch(/1\/1 +Running/);

    const state = { terminated: { exitCode: 0, reason: "Completed" } };
    const containerStatuses = [
      { name: "app", image: "app:1", imageID: "", ready: false, restartCount: 0, state },
    ];
    const ended = { phase: "Succeeded", containerStatuses };
    await say(members[0], hook, ended);
    await fleet.until(hook, "member-1:Complete member-2:Ready member-3:Ready");
    expect(await statusOf(hook)).toMatchObject({ phase: "Running" });
    for (const member of members.slice(1)) await say(member, hook, ended);
    await until(hook, ended);
  });

  test("a divided Job completes, and stays complete when the members clean it up", async () => {
    const batch = job("split/batch", { parallelism: 3, completions: 6, ttlSecondsAfterFinished: 0 });
    await hub.put(batch);
    await wait("-n split job/batch --for=condition=Complete");
    await expect.poll(() => fleet.inMembers(batch)).toEqual([false, false, false]);
    await fleet.until(batch, everywhere("=1:Complete"));
    expect(await statusOf(batch)).toMatchObject({ succeeded: 6, completionTime: expect.any(String) });
  });

  test("an Indexed Job is suspended, resumed and completed", async () => {
    const indexed = job("same/indexed", {
      completionMode: "Indexed",
      completions: 3,
      parallelism: 3,
      backoffLimitPerIndex: 1,
      suspend: true,
    });
    await hub.put(indexed);
    await wait("-n same job/indexed --for=condition=Suspended");
    await hub.patch(indexed, { spec: { suspend: false } });
    await wait("-n same job/indexed --for=condition=Complete");
    expect(await statusOf(indexed)).toMatchObject({ completedIndexes: "0-2" });
    expect(await condition(indexed, "Suspended")).toBeUndefined();
  });

  // karmada-io/karmada#7844
  test("a Job that fails ends as Failed on the hub, and so does one that a member deletes", async () => {
    const [late, lost] = [
      job("same/late", { activeDeadlineSeconds: 1 }, "app:broken"),
      job("split/lost", {}, "app:broken"),
    ];
    await hub.put(late, lost);
    await wait("-n same job/late --for=condition=Failed");
    expect(await condition(late, "FailureTarget")).toMatchObject({
      status: "True",
      reason: "DeadlineExceeded",
    });

    await until(lost, { active: 1 });
    await Promise.all(members.map((member) => member.delete(lost)));
    await wait("-n split job/lost --for=condition=Failed");
    expect((await condition(lost, "Failed")).message).toContain("the member deleted it before it ended");
  });
});

describe("a custom kind", () => {
  const teach = (spec: object) =>
    hub.put(
      object(API_VERSION, "ResourceType", "/widget", { group: "example.test", kind: "Widget", ...spec }),
    );
  const type = object(API_VERSION, "ResourceType", "/widget", {});
  const untilTrouble = (reason: string | undefined, words = "") =>
    expect
      .poll(() => fleet.condition(widget, "Folded"))
      .toEqual(reason && expect.objectContaining({ reason, message: expect.stringContaining(words) }));

  test("has its counts, conditions and observed generation folded with no set-up", async () => {
    const report = (status: string, queued: number) => ({
      size: 2,
      observedGeneration: 1,
      queued,
      phase: "Up",
      conditions: [{ type: "Ready", status, reason: "Checked", message: "said so" }],
    });
    await hub.put(widget);
    await Promise.all(
      members.map((member, index) => say(member, widget, report(index === 1 ? "False" : "True", index))),
    );
    await fleet.until(widget, "member-1=2:Ready member-2=2:Progressing member-3=2:Ready");
    expect(await condition(widget, "Ready")).toMatchObject({ status: "False", message: "member-2: said so" });

    await say(members[1], widget, report("True", 1));
    await wait("-n split widget/first --for=condition=Ready");
    expect(await statusOf(widget)).toEqual({ ...report("True", 0), size: 6, queued: undefined });
  });

  test("follows a ResourceType at once, and a rule that fails holds its field back and says why", async () => {
    await teach({ status: [{ path: ".status.queued", fold: "Sum" }] });
    await until(widget, { queued: 3 });
    await wait("resourcetype/widget --for=condition=Valid");

    await teach({ status: [{ path: ".status.queued", expression: "members[0].status.missing" }] });
    await untilTrouble("ExpressionFailed", "ResourceType widget, spec.status[0].expression");
    expect(await statusOf(widget)).toMatchObject({ queued: 3 });

    await teach({ status: [{ path: ".status.queued", expression: "1 +" }] });
    await expect
      .poll(() => condition(type, "Valid"))
      .toMatchObject({ status: "False", message: expect.stringContaining("spec.status[0]") });

    await teach({ health: { ready: "self.status.missing" } });
    await untilTrouble("ExpressionFailed", "spec.health.ready");
  });

  test("a status that the hub refuses is a condition and an event, until it is put right", async () => {
    await teach({ status: [{ path: ".status.queued", expression: "size(members) * 100" }] });
    await untilTrouble("StatusRefused", "status.queued");
    const reasons = async () =>
      (await storedEvents(fleet.lab.eventsUrl))
        .filter((event) => valueAt(event, "type") === "dev.skerry.status.failed")
        .map((event) => valueAt(event, "data", "reason"));
    await expect.poll(reasons).toEqual(expect.arrayContaining(["ExpressionFailed", "StatusRefused"]));

    // The schema has no place for the second, so the hub drops it. That must not lead to more writes.
    await teach({
      status: [
        { path: ".status.queued", fold: "Max" },
        { path: ".status.pruned", expression: "1" },
      ],
    });
    await until(widget, { queued: 2 });
    await untilTrouble(undefined);
  });
});

test("a restart writes nothing, for any of these kinds", async () => {
  await fleet.settle();

  const writes = fleet.recordWrites();
  await fleet.stop("services", "--kill");
  await fleet.start("services");
  await fleet.settle();
  expect(writes()).toEqual([]);
});

test("a suspended member and its drift show in the conditions", async () => {
  await hub.patch(clusterRef("member-2"), { spec: { suspended: true } });
  await fleet.until(store, "member-1=1:Ready member-2=1:Suspended member-3=1:Ready");
  expect(await condition(store, "Progressing")).toMatchObject({ status: "Unknown", reason: "Suspended" });
  await ok(hub.kubectl("-n split rollout status statefulset/store --timeout=60s"));

  await members[1].patch(store, PARTITIONED);
  await expect
    .poll(() => fleet.condition(store, "Applied"))
    .toMatchObject({ status: "False", reason: "Drifted" });
  await hub.patch(clusterRef("member-2"), { spec: { suspended: null } });
  await fleet.until(store, everywhere("=1:Ready"));
});

test("a claim, a volume and a Pod have no finalizer on the hub, and their deletion returns", async () => {
  const doomed = [claim, volume, pod].map((one) => ({
    ...one,
    metadata: { ...one.metadata, name: "doomed" },
  }));
  await hub.put(...doomed);
  await until(doomed[0], { phase: "Bound" });
  await until(doomed[2], { phase: "Running" });
  await ok(hub.kubectl("delete --timeout=60s -f -", ...doomed));
});

// karmada-io/karmada#2989
test("nothing in a member that has died counts as ready, and no Job completes without it", async () => {
  const waiting = job("same/waiting", { suspend: true });
  await hub.put(waiting);
  await wait("-n same job/waiting --for=condition=Suspended");
  await fleet.stop("member-3", "--kill");
  await hub.patch(waiting, { spec: { suspend: false } });

  await until(web, { readyReplicas: 1 });
  expect(await condition(web, "Available")).toMatchObject({
    status: "False",
    message: expect.stringMatching(/^member-3: /),
  });
  await until(store, { readyReplicas: 2 });
  await until(agent, { desiredNumberScheduled: 9, numberAvailable: 6 });
  await until(balanced, { loadBalancer: { ingress: [{}, {}] } });
  await until(widget, { size: 4, conditions: [{ type: "Ready", status: "Unknown", reason: "Unreachable" }] });
  await expect.poll(() => condition(pod, "Ready")).toMatchObject({ status: "Unknown" });
  await fleet.until(waiting, "member-1:Complete member-2:Complete member-3:Unreachable");
  expect(await condition(waiting, "Complete")).toBeUndefined();

  const troubled = (await hub.list({ apiVersion: API_VERSION, kind: "Placement" })).filter(({ status }) =>
    conditionOf(status?.conditions, "Folded"),
  );
  expect(troubled).toEqual([]);
});
