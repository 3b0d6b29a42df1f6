import { clusterRef, conditionOf, propagationPolicies } from "@skerry/api";
import { expect, test } from "vitest";
import { configMap, hungry, namespace, objectIn, only, policy } from "../../src/support/manifests.ts";
import { ok } from "../../src/support/run.ts";

export function mishaps(fleet) {
  const { hub, members } = fleet;
  const deletes = (writes) =>
    writes().filter((write) => write.includes(": delete") && !write.includes("skerry-system"));
  const settings = configMap("mishaps", "settings");

  // kubewharf/kubeadmiral#252
  test("a workload that fills its member is not moved for that", async () => {
    const large = hungry("mishaps", "large", 3, "12");
    const placing = (spec) =>
      policy(
        "mishaps",
        { resourceSelectors: [{ name: "large" }], mode: "Divide", maxClusters: 1, ...spec },
        "large",
      );
    await hub.put(namespace("mishaps"), placing(only("member-3")), large);
    await fleet.until(large, "member-3=3:Ready");
    await fleet.untilResource("member-3", "available", "12");

    await hub.put(placing(only("member-2", "member-3")));
    await expect.poll(async () => (await fleet.placementOf(large)).spec.policy.generation).toBe(2);
    const { clusters, move, beyondRoom } = (await fleet.placementOf(large)).spec;
    expect([clusters, move, beyondRoom]).toEqual([[{ name: "member-3", replicas: 3 }], undefined, undefined]);
  });

  // karmada-io/karmada#6098
  test("a stale credential deletes nothing, and a deletion names its cause", async () => {
    const doomed = configMap("mishaps", "doomed");
    await hub.put(policy("mishaps", only("member-3")), settings, doomed);
    await fleet.until(doomed, "member-3:Applied");
    const writes = fleet.recordWrites();

    await members[2].delete(objectIn("skerry-system")("v1", "Secret", "skerry-token"));
    await expect
      .poll(
        async () => conditionOf((await hub.get(clusterRef("member-3"))).status.conditions, "Ready").status,
      )
      .not.toBe("True");
    await fleet.stop("services", "--kill");
    await fleet.start("services");
    await fleet.until(doomed, "member-3:Unreachable");
    await ok(
      fleet.skerry("join", "member-3", "--member-kubeconfig", hub.kubeconfig, "--member-context", "member-3"),
    );
    await fleet.until(doomed, "member-3:Applied");
    expect(deletes(writes)).toEqual([]);

    await hub.delete(doomed);
    await expect
      .poll(() => fleet.eventsAbout(doomed, "object.deleted"))
      .toMatchObject([{ cause: "SourceDeleted" }]);
  });

  // karmada-io/karmada#505
  test("deleting the policies' CRD deletes no copy", async () => {
    await fleet.settle();
    const writes = fleet.recordWrites();
    await ok(hub.kubectl(`delete crd ${propagationPolicies.plural}.skerry.dev`));
    await ok(fleet.skerry("init"));

    await fleet.untilHeldUp(settings, "Frozen");
    await fleet.settle();
    expect(writes().filter((write) => write.startsWith("member"))).toEqual([]);
  });
}
