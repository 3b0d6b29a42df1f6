import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect, type NatsConnection } from "@nats-io/transport-node";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type NatsServer, startNats } from "./standalone.ts";

const EVENT = "skerry.events.v1.cluster.ready";
let server: NatsServer;

async function login(url: string): Promise<NatsConnection> {
  const { host, username, password } = new URL(url);
  const connection = await connect({ servers: host, user: username, pass: password, reconnect: false });
  onTestFinished(() => connection.close());
  return connection;
}

async function publishEvent(text: string): Promise<void> {
  const publisher = await login(server.eventsPublisherUrl);
  await (
    await jetstreamManager(publisher)
  ).streams.add({ name: "SKERRY_EVENTS", subjects: ["skerry.events.v1.>"] });
  await jetstream(publisher).publish(EVENT, text);
}

async function streamsOf(url: string): Promise<string[]> {
  return (await jetstreamManager(await login(url))).streams.names().next();
}

beforeAll(async () => {
  server = await startNats(AbortSignal.timeout(300_000));
});
afterAll(() => server.close());

test("nobody gets in without the right password", async () => {
  const { host } = new URL(server.natsUrl);

  await expect(connect({ servers: host })).rejects.toThrow(/Authorization/);
  await expect(connect({ servers: host, user: "services", pass: "wrong" })).rejects.toThrow(/Authorization/);
});

test("the reader replays past events, by an ordered or a durable consumer, and hears new ones", async () => {
  await publishEvent("past");
  const reader = await login(server.eventsUrl);
  const { consumers } = await jetstreamManager(reader);

  const ordered = await jetstream(reader).consumers.get("SKERRY_EVENTS");
  expect((await ordered.next())?.string()).toBe("past");

  await consumers.add("SKERRY_EVENTS", { durable_name: "audit", ack_policy: "explicit" });
  const message = await (await jetstream(reader).consumers.get("SKERRY_EVENTS", "audit")).next();
  expect(await message?.ackAck()).toBe(true);

  const live = reader.subscribe("skerry.events.v1.>")[Symbol.asyncIterator]();
  await reader.flush();
  await publishEvent("new");
  expect((await live.next()).value.string()).toBe("new");
});

test.each([EVENT, "$JS.API.STREAM.PURGE.SKERRY_EVENTS", "$JS.API.STREAM.CREATE.OTHER"])(
  "the reader may not publish to %s",
  async (subject) => {
    const reader = await login(server.eventsUrl);
    await expect(reader.request(subject, "{}")).rejects.toThrow(/Permissions Violation/);
  },
);

test("the services' streams are in another account than the events", async () => {
  await publishEvent("any");
  await (
    await jetstreamManager(await login(server.natsUrl))
  ).streams.add({ name: "STATE", subjects: ["state.>"] });

  expect(await streamsOf(server.eventsUrl)).toEqual(["SKERRY_EVENTS"]);
  expect(await streamsOf(server.natsUrl)).toEqual(["STATE"]);
});

test("streams survive a restart, and not a wipe", async ({ signal }) => {
  await publishEvent("kept");

  await server.stop();
  await server.start(signal);
  expect(await streamsOf(server.eventsUrl)).toEqual(["SKERRY_EVENTS"]);

  await server.start(signal, { wipe: true });
  expect(await streamsOf(server.eventsUrl)).toEqual([]);
});
