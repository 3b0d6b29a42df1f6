import { NODES } from "@skerry/api";
import { overlaps } from "@skerry/ip";
import { Group } from "@skerry/lab";
import { expect, test } from "vitest";
import { objectIn } from "../../src/support/manifests.ts";
import { ok } from "../../src/support/run.ts";
import { balanced } from "./scene.ts";

export function mishapStories(scene, azure) {
  const { rig, simulator, group, site, networkOf, leftovers, addressOf, eventsAbout } = scene;
  const { asCloud, start, join } = azure;

  test("a replica that is killed in mid-flight is succeeded, and leaves no range twice and nothing behind", async () => {
    const leader = azure.cloud;
    await start();
    const services = [1, 2, 3].map((n) => balanced(`s${n}`));
    simulator.faults.add({
      method: "PUT",
      url: /loadBalancers/,
      times: 1,
      before: () => void leader.stop("SIGKILL"),
    });
    const joined = await Promise.all(
      [1, 2, 3, 4].map((index) => join({ scaleSet: "wide", index, addresses: [`10.0.1.${index}`] })),
    );
    await site.put(...services);
    await site.delete(services[0]);

    for (const service of services.slice(1)) await expect.poll(() => addressOf(service)).toBeDefined();
    for (const { name } of joined)
      await expect.poll(() => networkOf(name)).toMatchObject({ status: "False" });
    const ranges = (await site.list(NODES)).map(({ spec }) => spec.podCIDR);
    expect(ranges.filter((a) => ranges.filter((b) => overlaps(a, b)).length > 1)).toEqual([]);
    for (const service of services) await site.delete(service);
    await expect.poll(leftovers).toEqual([]);
    expect(leader.log() + azure.cloud.log()).not.toMatch(/simulated-(secret|token)|not loopback/);
  });

  test("a balancer that has failed on a new Service, with no undo, goes on serving the others", async () => {
    const [old, bad] = [balanced("old"), balanced("bad", {}, [666])];
    await site.put(old);
    await expect.poll(() => addressOf(old)).toBeDefined();
    const write = { method: "PUT", url: /loadBalancers\/blue\?/ };
    const failure = { ...write, body: /TCP-666/, failsLater: "Broken" };
    // A new ETag voids the undo for good.
    const before = () => simulator.manager.put(simulator.manager.get(group.network("loadBalancers/blue")));
    const noUndo = { ...write, times: 1, before, reply: { status: 409 } };
    simulator.faults.add(failure).add(noUndo);
    await site.put(bad);
    await expect.poll(() => noUndo.times).toBe(0);

    const next = balanced("next");
    await site.put(next);
    await expect.poll(() => addressOf(next)).toBeDefined();
    expect(await addressOf(bad)).toBeUndefined();
    simulator.faults.delete(failure);
    for (const service of [old, bad, next]) await site.delete(service);
    await expect.poll(leftovers).toEqual([]);
  });

  test("a new leader that cannot read the balancers says so only of a Service that was edited meanwhile", async () => {
    const [steady, changed] = [balanced("elder"), balanced("younger")];
    const verdictOn = async (service) => (await site.get(service)).status.conditions?.[0].status;
    await site.put(steady, changed);
    for (const service of [steady, changed]) await expect.poll(() => verdictOn(service)).toBe("True");
    expect(await azure.cloud.stop()).toBe(0);
    const before = await site.get(steady);
    await site.put(balanced("younger", {}, [443]));

    const outage = { method: "GET", url: /loadBalancers\?/, reply: { status: 503 } };
    simulator.faults.add(outage);
    await start({ cloudProviderBackoff: true, cloudProviderBackoffDuration: 0.001 });
    await expect.poll(() => verdictOn(changed)).toBe("False");
    simulator.faults.delete(outage);
    await expect.poll(() => verdictOn(changed)).toBe("True");
    expect(await site.get(steady)).toEqual(before);
    expect((await eventsAbout("elder")).join()).not.toContain("SyncLoadBalancerFailed");
    for (const service of [steady, changed]) await site.delete(service);
    await expect.poll(leftovers).toEqual([]);
  });

  test("an address in a group that its Service has left is deleted by the next leader", async () => {
    const { name } = new Group(simulator.manager, "edge");
    const web = balanced("mover", { "azure-load-balancer-resource-group": name });
    const locked = { method: "DELETE", url: /edge/, reply: { status: 409 } };
    simulator.faults.add(locked);
    await site.put(web);
    await expect.poll(() => addressOf(web)).toBeDefined();
    const former = await addressOf(web);
    await site.put(balanced("mover"));
    await expect.poll(() => addressOf(web)).not.toBe(former);
    expect(await azure.cloud.stop()).toBe(0);

    simulator.faults.delete(locked);
    await site.delete(web);
    // From here on, no look for drift makes up for a change that was missed.
    await start({ loadBalancerCacheTTLInSeconds: 3600, nsgCacheTTLInSeconds: 3600 });
    await expect.poll(() => site.get(web)).toBeUndefined();
    expect(leftovers()).toEqual([]);
  });

  test("a Service that is replaced gets its finalizer back without waiting for a look for drift", async () => {
    const web = balanced("replaced", { "azure-load-balancer-resource-group": "edge" });
    await ok(site.kubectl("create -f -", web));
    await expect.poll(() => addressOf(web)).toBeDefined();
    await ok(site.kubectl("replace -f -", web));
    await expect.poll(async () => (await site.get(web)).metadata.finalizers).toHaveLength(1);
    expect((await site.get(web)).metadata.annotations).toMatchObject({ "skerry.dev/address-groups": "edge" });
    await site.delete(web);
    await expect.poll(() => site.get(web)).toBeUndefined();
    expect(leftovers()).toEqual([]);
  });

  test("a Service can be deleted after its resource group is gone", async () => {
    const web = balanced("last");
    await site.put(web);
    await expect.poll(() => addressOf(web)).toBeDefined();
    simulator.manager.remove(group.id);
    await site.delete(web);
    await expect.poll(() => site.get(web)).toBeUndefined();
    expect(await azure.cloud.stop()).toBe(0);
  });

  test("a wrong value in azure.json, or in the Secret that is laid over it, is named at the start", async () => {
    const ending = async (...flags) => {
      const started = await rig.run("cloud", asCloud, ...flags);
      await expect.poll(started.log).toContain("error:");
      return [await started.stop("SIGCONT"), started.log().split("error: ")[1]];
    };
    expect(await ending(...rig.cloudFlags({ loadBalancerSku: "gold" }))).toEqual([
      1,
      expect.stringMatching(/^loadBalancerSku .* one of Basic, Standard/),
    ]);
    await site.put(
      objectIn("kube-system")("v1", "Secret", "azure-cloud-provider", {
        stringData: { "cloud-config": '{"vmType": 7}' },
      }),
    );
    expect(await ending(...rig.cloudFlags())).toEqual([1, expect.stringMatching(/^vmType /)]);
  });
}
