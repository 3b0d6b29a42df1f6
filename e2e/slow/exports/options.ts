import { join } from "node:path";
import { clusterRef, ENDPOINT_SLICES, EXPORT_LABEL, MIRROR, PREFER_LOCAL, SLICE_LABELS } from "@skerry/api";
import { beforeAll, expect, test } from "vitest";
import { ROOT } from "../../src/support/entry.ts";
import { handSlice } from "../../src/support/export-manifests.ts";
import { conditionsOf } from "../../src/support/exports.ts";
import { namespace, only, policy } from "../../src/support/manifests.ts";
import { ok } from "../../src/support/run.ts";
import { clusterset, HTTP, SOUND } from "./clusterset.ts";

export function optionStories(fleet) {
  const { hub, members } = fleet;
  const [one, two, three] = members;
  const set = clusterset(fleet, "options");
  const feeding = async (site, name) =>
    (await site.list(ENDPOINT_SLICES, "options"))
      .filter(({ metadata }) => metadata.labels[SLICE_LABELS.service] === name)
      .flatMap(({ endpoints }) => endpoints?.flatMap(({ addresses }) => addresses) ?? []);
  beforeAll(() => set.open());

  test("an export on the hub follows its Service, and shows the members' conditions", async () => {
    const placed = (...names) =>
      policy("options", { resourceSelectors: [{ kind: "Service", name: "placed" }], ...only(...names) });
    await hub.put(placed("member-1"), set.service("placed"));
    await fleet.until(set.service("placed"), "member-1:Applied");
    await hub.put(set.exported("placed"));
    await set.untilImported("placed", { status: { clusters: [{ cluster: "member-1" }] } });
    await set.untilSaid(hub, "placed", SOUND);

    await hub.put(placed("member-3"));
    await set.untilImported("placed", { status: { clusters: [{ cluster: "member-3" }] } });
    await expect.poll(() => fleet.inMembers(set.exported("placed"))).toEqual([false, false, true]);
    await hub.delete(set.exported("placed"));
    await set.untilGone("placed");
  });

  test("the example's Service reaches the other members", async () => {
    await ok(hub.kubectl(["apply", "-f", join(ROOT, "examples/clusterset/app.yaml")]));
    await clusterset(fleet, "store").untilEndpoints(two, "db", [expect.stringMatching(/^member-1 /)]);
  });

  test("a mirror has the Service's name, and a member's own Service of that name is left alone", async () => {
    await three.put(set.service("db", { ports: [{ port: 5432 }] }));
    const own = await three.get(set.service("db"));
    await one.put(handSlice("options", "db", ["10.9.2.1"], [HTTP]));
    await set.share(one, "db", {}, {}, { annotations: { [MIRROR]: "true" } });

    await expect.poll(() => feeding(two, "db")).toEqual(["10.9.2.1"]);
    await expect
      .poll(() => conditionsOf(two, set.imported("db")))
      .toMatchObject({ Mirrored: "True Mirrored" });
    await expect
      .poll(() => conditionsOf(three, set.imported("db")))
      .toMatchObject({ Mirrored: "False ServiceExists" });
    expect([await three.get(own), await feeding(three, "db")]).toEqual([own, []]);
  });

  test("a mirror that is given a selector becomes its member's own, and outlives the export", async () => {
    await two.patch(set.service("db"), { spec: { selector: { app: "db" } } });
    await expect.poll(() => feeding(two, "db")).toEqual([]);
    await one.delete(set.exported("db"));
    await set.untilGone("db");
    expect(await fleet.inMembers(set.service("db"))).toEqual([true, true, true]);
  });

  test("a member that prefers its own endpoints falls back to the others'", async () => {
    for (const [index, site] of [one, two].entries()) {
      await site.put(handSlice("options", "cache", [`10.9.3.${index + 1}`], [HTTP]));
      await set.share(site, "cache", {}, {}, { annotations: { [PREFER_LOCAL]: "true" } });
    }
    await set.untilEndpoints(three, "cache", ["member-1 10.9.3.1", "member-2 10.9.3.2"]);
    await set.untilEndpoints(one, "cache", ["member-1 10.9.3.1"]);
    await one.put(handSlice("options", "cache", [], [HTTP]));
    await set.untilEndpoints(one, "cache", ["member-2 10.9.3.2"]);
  });

  test("a member that is kept out neither exports nor imports", async () => {
    await hub.patch(clusterRef("member-2"), { spec: { services: { enabled: false } } });
    await expect.poll(() => fleet.inMembers(set.imported("cache"))).toEqual([true, false, true]);
    await set.untilEndpoints(one, "cache", []);
    await hub.patch(clusterRef("member-2"), { spec: { services: null } });
    await set.untilImported("cache");
  });

  test("an export is ready again once the member that refused its import is kept out", async () => {
    await three.put({ ...set.imported("taken"), spec: { type: "ClusterSetIP", ports: [HTTP] } });
    await set.share(one, "taken");
    await set.untilSaid(one, "taken", { Ready: "False Failed" });
    await hub.patch(clusterRef("member-3"), { spec: { services: { enabled: false } } });
    await set.untilSaid(one, "taken", SOUND);
    await three.delete(set.imported("taken"));
    await hub.patch(clusterRef("member-3"), { spec: { services: null } });
    await set.untilImported("taken");
    await set.untilImported("cache");
  });

  test("a namespace is exported as a whole, but for the Services that say otherwise", async () => {
    const whole = clusterset(fleet, "whole");
    await whole.open({ labels: { [EXPORT_LABEL]: "true" } });
    await one.put(
      whole.service("private", {}, { labels: { [EXPORT_LABEL]: "false" } }),
      whole.service("public"),
    );
    await whole.untilImported("public", { spec: { ips: [expect.any(String)] } });
    await whole.untilSaid(one, "public", SOUND);
    const exports = await Promise.all(members.map((site) => site.list(whole.exported(""), "whole")));
    expect(exports.flat().map(({ metadata }) => metadata.name)).toEqual(["public"]);

    await hub.put(namespace("whole"));
    await whole.untilGone("public");
  });

  test("a member imports once it has the namespace, and imports do not keep a namespace alive", async () => {
    const late = clusterset(fleet, "late");
    await one.put(namespace("late"));
    await late.share(one, "web");
    await expect.poll(() => fleet.inMembers(late.imported("web"))).toEqual([true, false, false]);
    await late.open();
    await late.untilImported("web", { spec: { ips: [expect.any(String)] } });
    await hub.delete(namespace("late"));
    await expect.poll(() => fleet.inMembers(namespace("late"))).toEqual([true, false, false]);
  });
}
