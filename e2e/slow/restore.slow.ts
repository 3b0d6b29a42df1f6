import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { clusters, conditionOf, HUB, placements, propagationPolicies } from "@skerry/api";
import { afterAll, expect, test } from "vitest";
import { useFleet } from "../src/support/fleet.ts";
import { configMap, namespace, policy, secret } from "../src/support/manifests.ts";
import { ok, skerry } from "../src/support/run.ts";

const fleet = await useFleet({ split: true, name: "restored" });
afterAll(() => skerry("down", "--dir", fleet.lab.dir));
const { hub, lab } = fleet;
const EVERYWHERE = "member-1:Applied member-2:Applied member-3:Applied";
const storage = join(lab.dir, "data", "hub");
const snapshot = join(lab.dir, "snapshot");

const settings = (value) => configMap("shop", "settings", { value });
const values = () => fleet.inMembers(settings(), "data", "value");
const arrives = (value) => expect.poll(values).toEqual([value, value, value]);
const restored = async () => conditionOf((await hub.get(HUB)).status?.conditions, "Restored")?.message;
const toMembers = (writes) => writes.filter((write) => write.startsWith("member"));

test.each([
  ["by the bus", false, "revision went back"],
  ["by its members, when the bus was wiped too", true, "holds ConfigMap shop/settings at version"],
])(
  "a hub restored from an older snapshot is noticed %s, and waits for approval",
  async (_, wipe, evidence) => {
    const later = configMap("shop", `later-${wipe}`);
    await hub.put(namespace("shop"), policy("shop"), settings("old"));
    await arrives("old");
    await fleet.stop("hub");
    cpSync(storage, snapshot, { recursive: true });
    await fleet.start("hub");
    for (let edit = 0; edit < 100; edit++) await hub.put(settings(`edit ${edit}`));
    await hub.put(settings("new"), later);
    await arrives("new");
    await fleet.until(later, EVERYWHERE);

    const writes = fleet.recordWrites();
    await fleet.stop("hub");
    if (wipe) await fleet.start("nats", "--wipe");
    rmSync(storage, { recursive: true });
    cpSync(snapshot, storage, { recursive: true });
    rmSync(snapshot, { recursive: true });
    await fleet.start("hub");

    await expect.poll(restored).toContain(evidence);
    expect(toMembers(writes())).toEqual([]);

    expect(await ok(fleet.skerry("approve"))).toContain("approved");
    await arrives("old");
    expect(await fleet.inMembers(later)).toEqual([true, true, true]);
    expect(await ok(fleet.skerry("approve"))).toContain("Nothing awaits");
  },
);

test("an empty hub deletes nothing, and one refilled under new UIDs rewrites nothing", async () => {
  const password = secret("shop", "db", "hunter2");
  await hub.put(password);
  await fleet.until(password, EVERYWHERE);
  const core = (kind) => ({ apiVersion: "v1", kind });
  const backup = [
    await hub.get(HUB),
    ...(await hub.list(core("Secret"), "skerry-system")),
    ...(await hub.list(clusters)),
    await hub.get(namespace("shop")),
    await hub.get(settings()),
    await hub.get(password),
    ...(await hub.list(propagationPolicies, "shop")),
    ...(await hub.list(placements, "shop")),
    await fleet.placementOf(namespace("shop")),
  ].map(({ metadata: { name, namespace: within, labels }, ...rest }) => ({
    ...rest,
    status: undefined,
    metadata: { name, namespace: within, labels },
  }));
  const writes = fleet.recordWrites();

  await fleet.start("hub", "--wipe");
  await ok(fleet.skerry("init"));
  await hub.put(...backup);
  await expect.poll(restored).toContain("kube-system namespace has a new UID");
  await ok(fleet.skerry("approve"));
  await fleet.until(password, EVERYWHERE);
  await fleet.until(settings(), EVERYWHERE);
  expect(toMembers(writes())).toEqual([]);

  await hub.put(settings("after"));
  await arrives("after");
});
