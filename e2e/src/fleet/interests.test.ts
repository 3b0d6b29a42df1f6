import { desiredKey, interests, observed, observedKey } from "@skerry/bus";
import { expect, onTestFinished, test } from "vitest";
import { useFleet } from "../support/fleet.ts";
import { secret } from "../support/manifests.ts";
import { busOf } from "../support/nats.ts";

const { lab, members } = await useFleet();

test("a service can ask a member's watcher for objects that Skerry does not own", async () => {
  const end = new AbortController();
  const bus = await busOf(lab);
  onTestFinished(() => (end.abort(), bus.close()));
  const asking = await bus.writer(interests("member-1"), () => true, end.signal);
  const seen = await bus.mirror(observed("member-1"), end.signal);
  const record = (key) => () => seen.get(observedKey("all", key));
  const kinds = ["Node", "Secret"];
  await members[0].put(secret("default", "theirs", "hunter2"));

  for (const kind of kinds)
    await asking.put(desiredKey("test", kind), { apiVersion: "v1", kind, scope: "all" });
  await expect
    .poll(record("Node//member-1-node-1"))
    .toMatchObject({ object: { status: { capacity: { cpu: "16" } } } });
  await expect.poll(record("Secret/default/theirs")).toBeDefined();
  expect(record("Secret/default/theirs")().object.data).toBeUndefined();

  for (const kind of kinds) await asking.delete(desiredKey("test", kind));
  await expect.poll(() => [...seen.keys()].filter((key) => key.startsWith("all/"))).toEqual([]);
});
