import { expect, test } from "vitest";
import { Example } from "../../src/support/example.ts";
import { conditionOfTenant } from "../../src/support/tenants.ts";
import { NODE } from "./estate.ts";

/** Types the commands of examples/machines/tenant.yaml. */
export function exampleStory(estate) {
  const { fleet, hub, host } = estate;

  test("the example's tenant borrows a machine by its label, until the host reserves it", async () => {
    const example = new Example(fleet, "machines");
    await example.type("apply");
    await expect
      .poll(() => conditionOfTenant(hub, example.object("TenantCluster/trainers"), "Machines"))
      .toMatchObject({ reason: "TooFewMachines" });
    expect(await estate.machine()).toMatchObject({ state: "Free" });

    await example.type("kubectl label");
    await example.type("wait");
    expect(await estate.machine()).toMatchObject({ loan: { step: "Serving", tenant: { name: "trainers" } } });
    expect(await host.get(NODE)).toBeUndefined();

    await example.type("patch");
    await estate.untilMachine("Reserved");
    expect(await host.get(NODE)).toBeDefined();
  });
}
