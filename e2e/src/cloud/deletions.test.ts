import { describe, expect, test } from "vitest";
import { exposed, leaving } from "../support/azure.ts";
import { aCluster, refusal } from "../support/balanced.ts";

describe("a deletion", () => {
  test("succeeds after the resource group is gone", async () => {
    const azure = await aCluster();
    const web = exposed("web");
    const { addresses } = await azure.settle([web]);
    azure.simulator.manager.remove(azure.group.id);
    expect(await azure.sync([{ ...leaving(web), addresses }])).toMatchObject({
      failures: [undefined],
      writes: [],
    });
  });

  test.for([
    ["GET", /networkSecurityGroups/, 403],
    ["DELETE", /loadBalancers/, 403],
    ["GET", /publicIPAddresses\?/, 500],
    ["DELETE", /publicIPAddresses/, 429],
  ])("is not done while %s %s answers %i", async ([method, url, status]) => {
    const azure = await aCluster();
    const web = exposed("web");
    await azure.settle([web]);
    azure.simulator.faults.add({ method, url, reply: refusal(status, "Nope") });
    expect((await azure.sync([leaving(web)])).failures).toEqual([expect.stringContaining(`${status} Nope`)]);
    azure.simulator.faults.clear();
    await azure.settle([leaving(web)]);
    expect(azure.leftovers()).toEqual([]);
  });

  // https://github.com/kubernetes/kubernetes/issues/59255
  test("takes an address along whose frontend the quota had refused", async () => {
    const azure = await aCluster();
    azure.simulator.manager.maxFrontends = 0;
    const web = exposed("web");
    expect((await azure.sync([web])).failures[0]).toContain("LimitReached");
    expect(azure.leftovers()).toHaveLength(1);
    await azure.settle([leaving(web)]);
    expect(azure.leftovers()).toEqual([]);
  });

  test("spares a frontend that an outbound rule uses, and its address", async () => {
    const azure = await aCluster();
    const web = exposed("web");
    await azure.settle([web]);
    const stored = azure.read("loadBalancers/blue");
    stored.properties.outboundRules = [
      {
        name: "out",
        properties: { frontendIPConfigurations: [{ id: stored.properties.frontendIPConfigurations[0].id }] },
      },
    ];
    azure.simulator.manager.write(stored.id, stored);

    expect((await azure.settle([leaving(web)])).warnings).toEqual([expect.stringContaining("stays, since")]);
    expect(azure.balancer()).toMatchObject({
      frontendIPConfigurations: [{}],
      loadBalancingRules: [],
      probes: [],
    });
  });
});
