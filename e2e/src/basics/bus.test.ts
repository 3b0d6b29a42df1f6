import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { Bus, FLEET, interests, parseServer, readEvents } from "@skerry/bus";
import { startNats } from "@skerry/lab";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { connectTo } from "../support/nats.ts";
import { relayTo } from "../support/relay.ts";
import { signal as forever } from "../support/site.ts";

const broker = await startNats(forever);
const nats = await connectTo(broker.natsUrl);
afterAll(() => broker.close());

/** Any topic will do, and this one has the plainest values. */
const value = (kind) => ({ apiVersion: "v1", kind, scope: "all" });
const stored = async (topic) =>
  (await (await jetstreamManager(nats)).streams.info(topic.stream.name)).state.messages;

async function aSession() {
  const unreadable = [];
  const end = new AbortController();
  const bus = await Bus.open({
    server: parseServer(broker.natsUrl),
    onUnreadable: (_, cause) => unreadable.push(cause),
  });
  onTestFinished(() => (end.abort(), bus.close()));
  return {
    bus,
    unreadable,
    mirror: (topic) => bus.mirror(topic, end.signal),
    writer: (topic) => bus.writer(topic, ({ kind }) => kind, end.signal),
  };
}

test("a reader starts with the last value of every key, and follows from there", async () => {
  const topic = interests("replay");
  const writer = await (await aSession()).writer(topic);
  const keys = Array.from({ length: 2000 }, (_, index) => `Role/shop/a.b *>${index}`);
  await Promise.all(
    ["old", "x".repeat(2000)].flatMap((kind) => keys.map((key) => writer.put(key, value(kind)))),
  );

  const mirror = await (await aSession()).mirror(topic);
  expect(keys.filter((key) => mirror.get(key)?.kind.length !== 2000)).toEqual([]);
  await writer.delete(keys[0]);
  await expect.poll(() => [...mirror.keys()].length).toBe(1999);
});

/** More than the broker sends before it waits for the reader. */
async function fill(writer) {
  const keys = Array.from({ length: 32 }, (_, index) => `large-${index}`);
  for (const key of keys) await writer.put(key, value("x".repeat(500_000)));
  return keys;
}

test("a reader gets to the end of a topic that is never quiet, though a value is replaced ahead of it", async ({
  signal,
}) => {
  const topic = interests("busy");
  const session = await aSession();
  const writer = await session.writer(topic);
  const keys = [...(await fill(writer)), "beat"];
  await writer.put("beat", value("first"));

  const read = new Set();
  const beat = () => writer.put("beat", value("again"));
  let beating;
  const accept = ({ key }) => {
    if (read.size === 0) void beat();
    beating ??= setInterval(() => void beat(), 100);
    read.add(key);
  };
  await session.bus.follow(topic, accept, signal).finally(() => clearInterval(beating));
  expect([...read]).toEqual(keys);
  // The last of the beats ends before the session does.
  await beat();
});

test("a reader that is behind loses nothing when the parts of another value are cleared away", async ({
  signal,
}) => {
  const topic = interests("shrinking");
  const session = await aSession();
  const writer = await session.writer(topic);
  const keys = [...(await fill(writer)), "shrinking"];
  await writer.put("shrinking", value("x".repeat(1_500_000)));

  const read = new Set();
  let shrinking = Promise.resolve();
  const accept = ({ key }) => {
    if (read.size === 0) shrinking = writer.put("shrinking", value("small"));
    read.add(key);
  };
  await session.bus.follow(topic, accept, signal);
  expect([...read]).toEqual(keys);
  await shrinking;
  expect(await stored(topic)).toBe(keys.length);
});

test("a reader that is frozen for two heartbeats does not take half a topic for the whole", async ({
  signal,
}) => {
  const topic = interests("frozen");
  const session = await aSession();
  const keys = await fill(await session.writer(topic));

  let read = 0;
  const accept = () => {
    if (read++ === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 8500);
  };
  const outcome = await session.bus.follow(topic, accept, signal).then(
    () => read,
    // On a busy machine the freeze may last until one side gives the other up.
    () => session.bus.failure.aborted && "given up",
  );
  expect([keys.length, "given up"]).toContain(outcome);
});

test("a value above the broker's limit arrives, and leaves nothing behind", async () => {
  const topic = interests("large");
  const session = await aSession();
  const [writer, live] = [await session.writer(topic), await session.mirror(topic)];
  const large = "ż".repeat(3_000_000);

  await writer.put("key", value(large));
  await expect.poll(() => live.get("key")?.kind === large).toBe(true);

  const successor = await (await aSession()).writer(topic);
  expect(successor.get("key") === large).toBe(true);
  await successor.delete("key");
  await successor.clearTombstones();
  expect(await stored(topic)).toBe(1);
  await successor.clearTombstones(Infinity);
  expect(await stored(topic)).toBe(0);
  await successor.put("key", value("again"));
  await expect.poll(() => live.get("key")?.kind).toBe("again");
});

test("a writer beside a mirror knows each value, part and tombstone, also one that was cleared away", async () => {
  const topic = interests("beside");
  const [first, session] = [await (await aSession()).writer(topic), await aSession()];
  const keys = ["plain", "replaced", "cleared", "deleted", "large", "late"];
  for (const key of keys.slice(0, 4)) await first.put(key, value("one"));
  const mirror = await session.mirror(topic);
  await first.delete("cleared");
  await expect.poll(() => mirror.get("cleared")).toBeUndefined();
  await first.clearTombstones(Infinity);
  await first.delete("deleted");
  await first.put("large", value("x".repeat(1_500_000)));
  await Promise.all(["replaced", "late"].map((key) => first.put(key, value("two"))));

  const writer = await session.writer(topic);
  expect(keys.map((key) => writer.get(key)?.slice(0, 3))).toEqual([
    "one",
    "two",
    undefined,
    undefined,
    "xxx",
    "two",
  ]);
  await Promise.all(keys.map((key) => writer.put(key, value("three"))));
  expect(await stored(topic)).toBe(keys.length);
});

test("a message that does not parse is reported and skipped", async () => {
  const topic = interests("garbage");
  const session = await aSession();
  const mirror = await session.mirror(topic);
  await jetstream(nats).publish(`${topic.prefix}.fleet.a`, "{not json");
  await jetstream(nats).publish(`${topic.prefix}.fleet.b`, JSON.stringify({ key: "b", value: 5 }));
  await (await (await aSession()).writer(topic)).put("a", value("good"));

  await expect.poll(() => [...mirror.keys()]).toEqual(["a"]);
  expect([session.unreadable.length, session.bus.failure.aborted]).toEqual([2, false]);
});

test("a writer that has been overtaken fails, and undoes nothing", async () => {
  const topic = interests("overtaken");
  const [first, second] = [await aSession(), await aSession()];
  const frozen = await first.writer(topic);
  await frozen.put("key", value("one"));
  await (await second.writer(topic)).put("key", value("two"));

  await expect(frozen.put("key", value("stale"))).rejects.toThrow("something else wrote it");
  expect(first.bus.failure.aborted).toBe(true);
  expect((await second.mirror(topic)).get("key").kind).toBe("two");
});

test("nor does it damage a value that went in parts", async () => {
  const topic = interests("overtaken-large");
  const large = (letter) => value(letter.repeat(1_500_000));
  const frozen = await (await aSession()).writer(topic);
  await frozen.put("key", large("a"));
  await (await (await aSession()).writer(topic)).put("key", large("b"));

  await expect(frozen.put("key", large("c"))).rejects.toThrow("something else wrote it");
  expect((await (await aSession()).mirror(topic)).get("key")?.kind[0]).toBe("b");
});

test("one partition of a topic can be followed alone", async ({ signal }) => {
  const topic = interests("partition");
  const session = await aSession();
  const writer = await session.writer(topic);
  await Promise.all(["Role/shop/a", "ClusterRole//a"].map((key) => writer.put(key, value("any"))));
  const keys = [];
  await session.bus.follow(topic, ({ key }) => keys.push(key), signal, FLEET);
  expect(keys).toEqual(["ClusterRole//a"]);
});

test("a register takes a write only from who has seen the last", async () => {
  const register = await (await aSession()).bus.register("turns");
  expect(await register.read()).toEqual({ revision: 0, text: "" });
  const revision = await register.write("first", 0);
  expect(await register.write("second", 0)).toBeUndefined();
  expect(await register.read()).toEqual({ revision, text: "first" });
});

test("a replay of events that the broker has dropped in a pause goes on to where it was to end", async ({
  signal,
}) => {
  await aSession();
  const publish = () => jetstream(nats).publish("skerry.events.v1.filler", "{}");
  const published = await Promise.all(Array.from({ length: 300 }, publish));
  const { consumers } = await jetstreamManager(nats);

  const [read, replay] = [[], { from: { sequence: 1 }, follow: false }];
  for await (const { sequence } of readEvents(parseServer(broker.natsUrl), replay, signal)) {
    if (read.push(sequence) !== 256) continue;
    for await (const { stream_name: stream, name } of consumers.list("SKERRY_EVENTS"))
      await consumers.delete(stream, name);
    await publish();
  }
  expect(read).toEqual(published.map(({ seq }) => seq));
});

test("one whose first question is lost asks again", async ({ signal }) => {
  await aSession();
  const { seq: sequence } = await jetstream(nats).publish("skerry.events.v1.filler", "{}");
  const relay = await relayTo(broker.natsUrl);
  onTestFinished(relay.close);
  relay.lose("STREAM.INFO");

  const events = readEvents(parseServer(relay.url), { from: { sequence }, follow: false }, signal);
  expect([(await events.next()).value, await events.next(), relay.hasLost()]).toMatchObject([
    { sequence },
    { done: true },
    true,
  ]);
});

test("one whose stream was wiped meanwhile fails, and does not pass for whole", async ({ signal }) => {
  await aSession();
  await Promise.all(
    Array.from({ length: 300 }, () => jetstream(nats).publish("skerry.events.v1.filler", "{}")),
  );
  const events = readEvents(parseServer(broker.natsUrl), { from: { sequence: 1 }, follow: false }, signal);
  for (let count = 0; count < 256; count++) await events.next();

  await (await jetstreamManager(nats)).streams.delete("SKERRY_EVENTS");
  await aSession();
  const drain = async () => {
    while (!(await events.next()).done);
  };
  await expect(drain()).rejects.toThrow("was wiped");
});

test("a session fails when its stream is deleted, and when the broker goes", async () => {
  const [reader, idle] = [await aSession(), await aSession()];
  await reader.mirror(interests("deleted"));
  const writer = await (await aSession()).writer(interests("deleted"));
  await idle.bus.deleteStream(interests("deleted").stream.name);
  await expect(writer.put("a", { apiVersion: "v1", kind: "A", scope: "all" })).rejects.toThrow(
    "its stream is gone",
  );
  await expect.poll(() => reader.bus.failure.reason?.message).toContain("reading skerry.member.deleted");

  await broker.stop();
  await expect.poll(() => idle.bus.failure.reason?.message).toContain("connection to NATS was lost");
});
