import { MEMBERSHIP, namespaceRef, SYSTEM_NAMESPACE } from "@skerry/api";
import { expect, test } from "vitest";
import { deployment, EVENLY, namespace, policy } from "../src/support/manifests.ts";
import { ok, skerry } from "../src/support/run.ts";

/** It ends the fleet, so it comes last. */
export function uninstallStories(fleet) {
  const { hub, members } = fleet;

  test("uninstall, under running services, changes no workload and leaves nothing on the hub", async () => {
    const web = deployment("abandoned", "web", 6);
    await hub.put(namespace("abandoned"), policy("abandoned", EVENLY), web);
    await fleet.until(web, "member-1=2:Ready member-2=2:Ready member-3=2:Ready");
    await fleet.settle();
    expect(await ok(skerry("uninstall", ...members[0].flags))).toContain("not installed");
    expect(await members[0].get(MEMBERSHIP)).toBeDefined();

    const writes = fleet.recordWrites();
    expect(await ok(fleet.skerry("uninstall"))).toContain("The workloads in 3 members keep running");
    expect(
      await ok(hub.kubectl("get crd,clusterroles,clusterrolebindings,validatingadmissionpolicies -o name")),
    ).not.toMatch(/skerry\.dev|skerry:service:/);
    expect([await hub.get(namespaceRef(SYSTEM_NAMESPACE)), await members[0].get(MEMBERSHIP)]).toEqual([
      undefined,
      undefined,
    ]);
    expect(await ok(fleet.skerry("uninstall"))).toContain("not installed");

    await hub.delete(namespace("abandoned"));
    await expect.poll(() => hub.get(namespace("abandoned"))).toBeUndefined();
    expect(await fleet.inMembers(web, "status", "availableReplicas")).toEqual([2, 2, 2]);
    expect(
      writes().filter(
        (write) =>
          write.startsWith("member") &&
          !write.includes("skerry-system") &&
          !write.includes("skerry%3Amember"),
      ),
    ).toEqual([]);
  });
}
