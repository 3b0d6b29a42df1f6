import {
  AUTOSCALING_LABEL,
  PLACEMENT_FINALIZER,
  placementRefFor,
  STAND_IN_LABEL,
  standInRefFor,
} from "@skerry/api";
import { refOf } from "@skerry/kube";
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

  test("an object that is replaced takes over the copies, under a Placement of the usual name", async () => {
    const heir = configMap(name, "heir");
    await hub.put(heir);
    await expect.poll(() => fleet.inMembers(heir)).toEqual([true, true, true]);
    const copies = await fleet.inMembers(heir, "metadata", "uid");

    await kill();
    await hub.delete(heir);
    await hub.delete(placementRefFor(refOf(heir), () => false));
    await hub.put({ ...heir, data: { owner: "second" } });
    await start();

    await expect.poll(() => fleet.inMembers(heir, "data", "owner")).toEqual(["second", "second", "second"]);
    await expect.poll(() => hub.get(standInRefFor(refOf(heir)))).toBeUndefined();
    expect(await fleet.placementOf(heir)).toHaveProperty("spec.clusters.length", 3);
    expect(await fleet.inMembers(heir, "metadata", "uid")).toEqual(copies);
  });

  test("an object that is replaced, and deleted again before it has a new Placement, leaves no copy", async () => {
    const twice = configMap(name, "twice");
    const placement = placementRefFor(refOf(twice), () => false);
    const finalizers = async () => (await fleet.placementOf(twice))?.metadata.finalizers;
    await hub.put(twice);
    await expect.poll(() => fleet.inMembers(twice)).toEqual([true, true, true]);
    // This keeps the old Placement for as long as a lagging view might.
    await hub.patch(placement, { metadata: { finalizers: [PLACEMENT_FINALIZER, "example.test/slow"] } });

    await kill();
    await hub.delete(twice);
    await hub.delete(placement);
    await hub.put(twice);
    await start();
    await expect.poll(finalizers).toEqual(["example.test/slow"]);
    // What the scheduler has only in memory is lost here.
    await kill();
    await hub.delete(twice);
    await hub.patch(placement, { metadata: { finalizers: null } });
    await start();

    await expect.poll(() => fleet.inMembers(twice)).toEqual([false, false, false]);
    await expect.poll(() => hub.get(standInRefFor(refOf(twice)))).toBeUndefined();
    expect(await fleet.placementOf(twice)).toBeUndefined();
  });

  test("an heir that nothing binds keeps the copies frozen, and one deleted as an orphan leaves them", async () => {
    const space = `${name}-heirs`;
    const [unbound, orphan] = [configMap(space, "unbound"), configMap(space, "orphan")];
    await hub.put(namespace(space), policy(space), unbound, orphan);
    for (const object of [unbound, orphan])
      await expect.poll(() => fleet.inMembers(object)).toEqual([true, true, true]);

    await kill();
    // What a scheduler leaves that dies having made a stand-in, whose owner is then deleted as an orphan.
    const { apiVersion, kind, ...standIn } = standInRefFor(refOf(orphan));
    const metadata = { ...standIn, labels: { [STAND_IN_LABEL]: "true" }, finalizers: [PLACEMENT_FINALIZER] };
    await hub.put({ apiVersion, kind, metadata, spec: (await fleet.placementOf(orphan))?.spec });
    await hub.delete(policy(space));
    for (const object of [unbound, orphan]) {
      await hub.delete(object);
      await hub.delete(placementRefFor(refOf(object), () => false));
    }
    await hub.put(unbound);
    await start();

    await expect.poll(() => hub.get(standInRefFor(refOf(orphan)))).toBeUndefined();
    expect(await fleet.inMembers(orphan)).toEqual([true, true, true]);
    await expect.poll(() => fleet.placementOf(unbound)).toHaveProperty("spec.frozen.reason", "NoPolicy");
    await hub.delete(unbound);
    await expect.poll(() => fleet.inMembers(unbound)).toEqual([false, false, false]);
  });
}
