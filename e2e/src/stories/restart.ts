import { AUTOSCALING_LABEL } from "@skerry/api";
import { expect, test } from "vitest";
import type { Fleet } from "../support/fleet.ts";
import { autoscalerOf, setLoad } from "../support/load.ts";
import { configMap, deployment, hungry, namespace, policy, secret } from "../support/manifests.ts";

/** A wiped bus forgets that a member has its own object of some name. Sync finds out by a create that fails. */
const isChange = (write: string) => !/^member-.* 409$/.test(write);

/** Rule 9. Every object that earlier stories left in the lab is under test too. */
export function restartStories(fleet: Fleet, name: string): void {
  const { hub } = fleet;
  const services = Object.keys(fleet.lab.healthUrls);
  const [web, password, doomed] = [
    deployment(name, "web", 6),
    secret(name, "db", "hunter2"),
    configMap(name, "doomed"),
  ];
  const scaled = hungry(name, "scaled", 3, "100m");
  const hpa = autoscalerOf(scaled, { minReplicas: 3 });
  const kill = () => Promise.all(services.map((service) => fleet.stop(service, "--kill")));
  const start = () => Promise.all(services.map((service) => fleet.start(service)));

  // karmada-io/karmada#5978
  test("killing every service changes nothing", async () => {
    await hub.put(namespace(name), policy(name, { mode: "Divide" }), web, password, doomed, scaled);
    await fleet.until(scaled, "member-1=1:Ready member-2=1:Ready member-3=1:Ready");
    await Promise.all(fleet.members.map((member) => setLoad(member, scaled, { each: { cpu: "50m" } })));
    await hub.put({ ...hpa, metadata: { ...hpa.metadata, labels: { [AUTOSCALING_LABEL]: "fleet" } } });
    await expect
      .poll(async () => (await hub.get(hpa))?.["status"])
      .toMatchObject({ conditions: [{}, { reason: "ValidMetricFound" }, { reason: "DesiredWithinRange" }] });
    await expect.poll(() => fleet.inMembers(doomed)).toEqual([true, true, true]);
    await fleet.until(web, "member-1=2:Ready member-2=2:Ready member-3=2:Ready");
    await fleet.settle();
    const writes = fleet.recordWrites();

    await kill();
    await start();
    await fleet.settle();

    expect(writes()).toEqual([]);
  });

  test("nor does wiping NATS under running services", async () => {
    const writes = fleet.recordWrites();
    await fleet.start("nats", "--wipe");
    await fleet.settle();

    expect(writes().filter(isChange)).toEqual([]);
  });

  test("after both at once, only what was deleted meanwhile goes, and the next edit arrives", async () => {
    const writes = fleet.recordWrites();
    await kill();
    await fleet.start("nats", "--wipe");
    await hub.delete(doomed);
    await start();

    await expect.poll(() => fleet.inMembers(doomed)).toEqual([false, false, false]);
    await fleet.settle();
    expect(writes().filter((write) => isChange(write) && !write.includes("doomed"))).toEqual([]);

    await hub.patch(web, { spec: { minReadySeconds: 1 } });
    await expect.poll(() => fleet.inMembers(web, "spec", "minReadySeconds")).toEqual([1, 1, 1]);
    await expect.poll(async () => (await hub.get(web))?.["status"]).toMatchObject({ observedGeneration: 2 });
    // Later stories stop members, which it would report.
    await hub.delete(hpa);
  });
}
