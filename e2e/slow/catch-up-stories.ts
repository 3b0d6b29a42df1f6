import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { Bus, hubProgress, memberProgress, observed, observedHub, parseServer } from "@skerry/bus";
import { expect, onTestFinished, test } from "vitest";
import { inParallel } from "../src/bench/population.ts";
import { configMap, namespace, policy } from "../src/support/manifests.ts";
import { connectTo } from "../src/support/nats.ts";
import { signal } from "../src/support/site.ts";

const COUNT = 520;
const item = (index, value = "first") => configMap("many", `item-${index}`, { value });
const keyOf = (index) => `ConfigMap/many/item-${index}`;

/** How much the server has sent in lists of ConfigMaps. One of them all takes more than 100 bytes for each. */
async function bytesListed({ kube }) {
  const metrics = await kube.transport.request({ path: "/metrics", accept: "text/plain" }, signal);
  const lines =
    metrics.match(/^apiserver_response_sizes_sum.*"configmaps",scope="cluster".*"LIST".*$/gm) ?? [];
  return lines.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

/** A watcher starts on a hub and a member, oslo, that have more ConfigMaps than one page. */
export function catchUpStories({ hub, member, hubServer, nats, start }) {
  const valueOf = async (index) => (await member.get(item(index)))?.data.value;

  async function overhear(end) {
    const bus = await Bus.open({ server: parseServer(nats.natsUrl), onUnreadable: expect.unreachable });
    onTestFinished(() => bus.close());
    const topics = [observedHub, hubProgress, observed("oslo"), memberProgress("oslo")];
    const [records, notes, copies, memberNotes] = await Promise.all(
      topics.map((topic) => bus.mirror(topic, end)),
    );
    const untilNoted = async (index) => {
      const sides = [
        [hub, () => notes.get("ConfigMap")],
        [member, () => memberNotes.get("copies/ConfigMap")],
      ];
      for (const [site, note] of sides) {
        const { resourceVersion } = (await site.get(item(index))).metadata;
        await expect.poll(() => Number(note()?.revision)).toBeGreaterThanOrEqual(Number(resourceVersion));
      }
    };
    return { records, copies, untilNoted };
  }

  test("a new watcher finds what changed in a large kind meanwhile, without listing it", async ({
    signal: end,
  }) => {
    await hub.put(namespace("many"), policy("many"));
    await inParallel(COUNT, (index) => hub.put(item(index)));
    const first = await start();
    await expect
      .poll(async () => (await member.list(item(0), "many")).length, { interval: 1000 })
      .toBe(COUNT);
    await hub.put(item(0, "second"));
    await expect.poll(() => valueOf(0)).toBe("second");
    const { records, copies, untilNoted } = await overhear(end);
    await untilNoted(0);
    await first.stop();

    await hub.put(item(1, "second"), item(COUNT), item(COUNT + 1));
    await Promise.all([hub.delete(item(2)), hub.delete(item(COUNT + 1)), member.delete(item(3))]);
    await member.patch(item(4), { data: { value: "drifted" } });
    const before = await Promise.all([hub, member].map(bytesListed));
    expect(Math.min(...before)).toBeGreaterThan(0);
    await start();

    await expect
      .poll(() => Promise.all([1, 3, 4, COUNT].map(valueOf)))
      .toEqual(["second", "first", "first", "first"]);
    await expect.poll(() => valueOf(2)).toBeUndefined();
    expect([records.get(keyOf(COUNT + 1)), copies.get(`copies/${keyOf(COUNT + 1)}`)]).toEqual([
      undefined,
      undefined,
    ]);
    for (const [index, site] of [hub, member].entries())
      expect((await bytesListed(site)) - before[index]).toBeLessThan(100 * COUNT);
  });

  test("it lists a kind of which the bus has lost a record", async ({ signal: end }) => {
    const connection = await connectTo(nats.natsUrl);
    onTestFinished(() => connection.close());
    const filter = `${observedHub.prefix}.*.ConfigMap.many.item-5`;
    const { streams } = await jetstreamManager(connection);
    expect(await streams.purge(observedHub.stream.name, { filter })).toMatchObject({ purged: 1 });

    const { records } = await overhear(end);
    await start();
    await expect.poll(() => records.get(keyOf(5))).toBeDefined();
  });

  test("and one whose history is another, though the revisions have come as far", async ({ signal: end }) => {
    const saved = join(hubServer.dir, "saved");
    const restart = async (meanwhile) => {
      await hubServer.stop({ kill: true });
      meanwhile();
      await hubServer.start(signal);
    };
    await restart(() => cpSync(hubServer.dataDir, saved, { recursive: true }));
    const first = await start();
    await hub.put(item(6, "lost"));
    await expect.poll(() => valueOf(6)).toBe("lost");
    await hub.put(item(7, "lost"));
    await expect.poll(() => valueOf(7)).toBe("lost");
    const { records, untilNoted } = await overhear(end);
    await untilNoted(7);
    await first.stop();

    // This object is edited at every revision, so most likely also at the one that was noted.
    const edit = async (value) =>
      Number((await hub.patch(item(7), { data: { value } })).metadata.resourceVersion);
    const reached = await edit("last");
    await restart(() => {
      rmSync(hubServer.dataDir, { recursive: true });
      cpSync(saved, hubServer.dataDir, { recursive: true });
    });
    for (let revision = 0; revision <= reached;) revision = await edit(`after ${revision}`);
    await start();
    await expect.poll(() => records.get(keyOf(6))?.object.data.value).toBe("first");
  });
}
