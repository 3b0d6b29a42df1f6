import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventSchemas } from "@skerry/bus";
import { expect, onTestFinished, test } from "vitest";
import { useFleet } from "../support/fleet.ts";
import { namespace, policy, refusalOf, secret } from "../support/manifests.ts";
import { connectTo, storedEvents } from "../support/nats.ts";
import { ok } from "../support/run.ts";

const fleet = await useFleet();
const { hub, members, lab } = fleet;
const base64 = (text) => Buffer.from(text).toString("base64");

const contentsOf = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
    .join("\n");

test("a Secret arrives, is edited and is repaired, and its values are nowhere on the way", async () => {
  const heard = [];
  for (const url of [lab.natsUrl, lab.eventsPublisherUrl]) {
    const nats = await connectTo(url);
    onTestFinished(() => nats.close());
    nats.subscribe(">", {
      callback: (_, message) => void heard.push(`${message.subject} ${message.string()}`),
    });
    await nats.flush();
  }
  const values = [randomUUID(), randomUUID()];
  const marker = (value) => secret("secrets", "marker-secret", value);
  const arrives = (value) =>
    expect
      .poll(() => fleet.inMembers(marker(), "data", "password"))
      .toEqual(members.map(() => base64(value)));

  await hub.put(namespace("secrets"), policy("secrets"));
  for (const value of values) {
    // kubectl also keeps the value in an annotation.
    await ok(hub.kubectl("apply -f -", marker(value)));
    await arrives(value);
  }
  await members[0].patch(marker(), { data: { password: base64("guess") } });
  await arrives(values[1]);
  await fleet.roundTrip();

  const places = {
    subscriber: heard.join("\n"),
    store: contentsOf(join(lab.dir, "data", "nats")),
    logs: contentsOf(lab.logs),
  };
  for (const [place, text] of Object.entries(places)) {
    expect(text.includes("marker-secret"), `${place} is the right place to look`).toBe(true);
    expect(
      [...values, ...values.map(base64)].filter((value) => text.includes(value)),
      place,
    ).toEqual([]);
  }
});

test("a member's refusal that quotes a Secret is passed on without the value", async () => {
  const value = randomUUID();
  const quoted = secret("secrets", "quoted", value);
  const message = "'no to ' + string(object.data.password)";
  await members[1].put(...refusalOf("secrets", "quoted", message, await members[1].minor()));
  await expect
    .poll(async () => (await members[1].kubectl("create secret generic quoted --dry-run=server")).status)
    .toBe(1);

  await hub.put(quoted);
  await expect.poll(async () => (await fleet.condition(quoted, "Applied"))?.message).toMatch(/no to \*\*\*$/);
  const ours = contentsOf(join(lab.dir, "data", "nats")) + readFileSync(join(lab.logs, "services.log"));
  expect([value, base64(value)].filter((spelling) => ours.includes(spelling))).toEqual([]);
  await hub.delete(quoted);
});

test("the marker's story is told in CloudEvents, which an outside subscriber can replay", async () => {
  await hub.delete(secret("secrets", "marker-secret"));
  const story = async () =>
    (await storedEvents(lab.eventsUrl)).filter(({ subject }) => subject === "Secret/secrets/marker-secret");
  await expect.poll(async () => (await story()).at(-1).type).toBe("dev.skerry.placement.removed");

  const events = await story();
  expect(new Set(events.map(({ source, type }) => `${source} ${type}`))).toEqual(
    new Set([
      "/skerry/scheduler dev.skerry.placement.changed",
      "/skerry/dispatcher dev.skerry.object.dispatched",
      "/skerry/sync dev.skerry.object.applied",
      "/skerry/sync dev.skerry.object.drifted",
      "/skerry/sync dev.skerry.object.deleted",
      "/skerry/scheduler dev.skerry.placement.removed",
    ]),
  );
  expect(new Set(events.map(({ id }) => id)).size).toBe(events.length);
  for (const { specversion, natsSubject, type, data } of events) {
    const name = type.replace("dev.skerry.", "");
    expect([specversion, natsSubject, eventSchemas[name].parse(data)]).toEqual([
      "1.0",
      `skerry.events.v1.${name}`,
      data,
    ]);
  }
});
