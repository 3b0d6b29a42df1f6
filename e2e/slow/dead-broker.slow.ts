/** One of three nodes of NATS is lost, and stays away. */
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { interests, parseServer, readEvents } from "@skerry/bus";
import { childOf } from "@skerry/kube";
import { readSettings } from "@skerry/runtime";
import { expect, onTestFinished, test } from "vitest";
import { connectTo } from "../src/support/nats.ts";
import { aBroker, open, threeNodes } from "../src/support/own-brokers.ts";
import { signal } from "../src/support/site.ts";

async function aCluster() {
  const cluster = await threeNodes();
  const end = childOf(signal);
  onTestFinished(() => end.abort());
  const session = (natsReplicas = "3") =>
    open(readSettings({ nats: cluster.addresses.join(), natsReplicas }, {}));

  /** As a service does, it begins again after any failure. */
  const store = (topic, kind, natsReplicas?) =>
    expect.poll(async () => {
      const bus = await session(natsReplicas);
      await (await bus.register(kind)).write(kind, 0);
      const writer = await bus.writer(topic, () => true, end.signal);
      await writer.put(kind, { apiVersion: "v1", kind, scope: "all" });
      return writer.keys().sort();
    });

  async function at(node) {
    const nats = await connectTo(cluster.addresses[node]);
    onTestFinished(() => nats.close());
    const { streams, consumers } = await jetstreamManager(nats);
    const followers = async () =>
      (await streams.list().next()).map(
        (one) => one.cluster?.replicas?.filter(({ current }) => current).length,
      );
    return { nats, streams, consumers, followers };
  }
  const indexOf = (node) => cluster.configured.findIndex(({ name }) => name === node);
  return { ...cluster, end: end.signal, session, store, at, indexOf };
}

test("what was stored outlives the node that led it, and a session gets all its consumers", async () => {
  const { nodes, end, session, store, at, indexOf } = await aCluster();
  const topic = interests("kept");
  await store(topic, "A", "1").toEqual(["A"]);
  await store(topic, "B").toEqual(["A", "B"]);
  const { streams, followers } = await at(0);
  await expect.poll(followers).toEqual([2, 2, 2]);

  await nodes[indexOf((await streams.info(topic.stream.name)).cluster.leader)].stop("SIGKILL");
  await store(topic, "C").toEqual(["A", "B", "C"]);

  // The broker puts one consumer in three on the dead node.
  const reading = async () => {
    const bus = await session();
    const writers = Array.from({ length: 24 }, () => bus.writer(topic, () => true, end));
    return new Set((await Promise.all(writers)).map((writer) => writer.keys().sort().join()));
  };
  await expect.poll(reading).toEqual(new Set(["A,B,C"]));
});

test("a member that joins meanwhile gets its streams, which have three replicas once the node is back", async () => {
  const { configured, nodes, store, at } = await aCluster();
  await store(interests("old"), "A").toEqual(["A"]);
  const { followers } = await at(0);
  await expect.poll(followers).toEqual([2, 2, 2]);

  // A node that is stopped says so, and is missed at once. One that is killed is missed after minutes.
  await nodes[2].stop("SIGINT");
  const topic = interests("new");
  await store(topic, "B").toEqual(["B"]);
  await store(topic, "C").toEqual(["B", "C"]);

  await aBroker(configured[2].file);
  await expect.poll(followers).toEqual([2, 2, 2, 2]);
  await store(topic, "D").toEqual(["B", "C", "D"]);
});

test("followers of events go on when the node of their consumer dies", async () => {
  const { addresses, nodes, end, session, at, indexOf } = await aCluster();
  await expect.poll(session).toBeDefined();
  const { nats, consumers, followers } = await at(0);
  await expect.poll(followers).toEqual([2]);
  const publish = () => jetstream(nats).publish("skerry.events.v1.filler", "{}");

  const reached = Array.from({ length: 12 }, () => 0);
  const following = reached.map(async (_, reader) => {
    const replay = { from: { sequence: 1 }, follow: true };
    for await (const { sequence } of readEvents(parseServer(addresses[0]), replay, end))
      reached[reader] = sequence;
  });
  await expect.poll(publish).toBeDefined();
  await expect.poll(() => Math.min(...reached)).toBeGreaterThan(0);

  const homes = (await consumers.list("SKERRY_EVENTS").next()).map(({ cluster }) => indexOf(cluster.leader));
  await nodes[homes.find((home) => home > 0)].stop("SIGKILL");
  let last;
  await expect.poll(async () => (last = (await publish()).seq)).toBeDefined();
  await Promise.race([...following, expect.poll(() => Math.min(...reached)).toBeGreaterThanOrEqual(last)]);
});
