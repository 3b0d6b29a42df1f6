import { clusterRef, HUB_LABEL } from "@skerry/api";
import {
  Bus,
  desired,
  desiredKey,
  DISPATCHER,
  HEALTH,
  health,
  interests,
  parseServer,
  room,
  roomKeys,
} from "@skerry/bus";
import { keyOf, refOf } from "@skerry/kube";
import { startApiServer, startNats } from "@skerry/lab";
import { readHub } from "@skerry/runtime";
import { afterAll, expect, test } from "vitest";
import { customKind, deployment } from "../src/support/manifests.ts";
import { runServices } from "../src/support/process.ts";
import { createNode, podOf } from "../src/support/room.ts";
import { ok, skerry } from "../src/support/run.ts";
import { signal, Site } from "../src/support/site.ts";
import { catchUpStories } from "./catch-up-stories.ts";

const servers = await Promise.all([
  startApiServer({ name: "hub" }, signal),
  startApiServer({ name: "oslo" }, signal),
  startNats(signal),
]);
afterAll(() => Promise.all(servers.map((server) => server.close())));
const [hub, member, nats] = [new Site(servers[0]), new Site(servers[1]), servers[2]];

const WEB = roomKeys.tally("Deployment.apps/default/web");
const start = (...services) =>
  runServices(...services, ...hub.flags, "--nats", nats.natsUrl, "--events-nats", nats.eventsPublisherUrl);
const startServices = () => start("watcher", "status");
const create = (...manifests) =>
  Promise.all(manifests.map((manifest) => member.kube.create(manifest, signal)));
const setStatus = (manifest, status) => member.kube.patch(refOf(manifest), { status }, signal, "status");
const cluster = () => hub.get(clusterRef("oslo"));

test("a member's room reaches the bus and its Cluster, and only news is written", async ({
  signal: end,
  onTestFinished,
}) => {
  const big = await createNode(member.kube, "big", { cpu: "16", pods: "110" }, signal);
  const small = await createNode(member.kube, "small", { cpu: "4", pods: "110" }, signal);
  const [running, pending] = [podOf("web", "running", "2", "big"), podOf("web", "pending", "20")];
  const quota = {
    apiVersion: "v1",
    kind: "ResourceQuota",
    metadata: { namespace: "kube-public", name: "cap" },
    spec: { hard: { cpu: "3" } },
  };
  // More than two pages of somebody else's pods.
  const others = Array.from({ length: 120 }, (_, index) => podOf("other", `other-${index}`, "100m", "big"));
  await create(running, pending, quota, ...others);
  await ok(skerry("init", ...hub.flags));
  await ok(
    skerry(
      "join",
      "oslo",
      "--member-kubeconfig",
      member.kubeconfig,
      "--member-context",
      "oslo",
      ...hub.flags,
    ),
  );

  const bus = await Bus.open({
    server: parseServer(nats.natsUrl),
    eventServer: parseServer(nats.eventsPublisherUrl),
    onUnreadable: (subject, cause) => expect.unreachable(`${subject}: ${cause}`),
  });
  onTestFinished(() => bus.close());
  const published = await bus.mirror(room("oslo"), end);
  const beats = await bus.mirror(health("oslo"), end);
  const written: string[] = [];
  published.changes.listen((key) => written.push(key), end);
  const asking = await bus.writer(interests("oslo"), () => true, end);
  for (const { apiVersion, kind } of [deployment("", "", 0), customKind("", "")]) {
    await asking.put(kind, { apiVersion, kind, scope: "copies" });
  }
  const { id } = (await readHub(hub.kube, signal)).spec;
  const asCopy = (manifest) => ({
    ...manifest,
    metadata: { ...manifest.metadata, labels: { [HUB_LABEL]: id } },
  });

  const services = await startServices();
  await expect
    .poll(async () => (await cluster()).status?.resources)
    .toMatchObject({
      allocatable: { cpu: "20" },
      available: { cpu: "6", pods: "110" },
      nodes: [
        { name: "big", available: { cpu: "2" } },
        { name: "small", available: { cpu: "4" } },
      ],
      quotas: [{ namespace: "kube-public", available: { "requests.cpu": "3" } }],
    });
  expect([...published.keys()].filter((key) => key.startsWith("tally/"))).toEqual([]);

  // The copy is seen after its pods.
  await create(asCopy(deployment("default", "web", 2)), asCopy(customKind("example.com", "Widget")));
  await expect
    .poll(() => published.get(WEB))
    .toMatchObject({ bound: 1, nodes: { big: { cpu: 2000, pods: 1 } } });
  await expect
    .poll(async () => (await cluster()).status.apis)
    .toContainEqual({ apiVersion: "example.com/v1", kinds: ["Widget"] });

  // Neither a restart nor a heartbeat is news. The stuck pod is, and shows that they have been dealt with.
  const { resourceVersion } = (await cluster()).metadata;
  await services.stop();
  written.length = 0;
  const since = "2026-01-01T00:00:00Z";
  await setStatus(pending, {
    conditions: [
      { type: "PodScheduled", status: "False", reason: "Unschedulable", lastTransitionTime: since },
    ],
  });
  await startServices();
  await expect
    .poll(() => published.get(WEB))
    .toMatchObject({ unschedulable: 1, stuckSince: Date.parse(since) });
  await setStatus(big, { conditions: [{ type: "Ready", status: "True", lastHeartbeatTime: since }] });
  for (let beat = 0; beat < 2; beat++) {
    const last = beats.get(HEALTH);
    await expect.poll(() => beats.get(HEALTH)).not.toBe(last);
  }
  expect(written).toEqual([WEB, roomKeys.counted]);
  expect((await cluster()).metadata.resourceVersion).toBe(resourceVersion);

  written.length = 0;
  await setStatus(running, { phase: "Succeeded" });
  await expect.poll(() => written).toEqual([roomKeys.node("big"), WEB, roomKeys.counted]);
  await expect.poll(async () => (await cluster()).status.resources.available.cpu).toBe("8");

  await member.patch(small, { spec: { unschedulable: true } });
  await member.delete(deployment("default", "web", 2));
  await expect
    .poll(() => [published.get(roomKeys.node("small")), published.get(WEB)])
    .toEqual([undefined, undefined]);

  // The pods of what was ordered are tallied though no copy has been seen, or a burst would count them twice.
  const early = deployment("default", "early", 1);
  const [orders, orderKey] = [
    await bus.writer(desired("oslo"), () => true, end),
    desiredKey(DISPATCHER, keyOf(refOf(early))),
  ];
  const tally = () => published.get(roomKeys.tally(keyOf(refOf(early))));
  await orders.put(orderKey, {
    action: "apply",
    resource: refOf(early),
    joined: (await cluster()).metadata.uid,
    version: "1.1",
    digest: "1",
    content: { manifest: early },
    adopt: false,
    basis: { edition: "1" },
  });
  await create(podOf("early", "early", "1", "big"));
  await expect.poll(tally).toMatchObject({ bound: 1 });
  await orders.delete(orderKey);
  await expect.poll(tally).toBeUndefined();
});

catchUpStories({
  hub,
  member,
  hubServer: servers[0],
  nats,
  start: () => start("watcher", "scheduler", "dispatcher", "sync"),
});
