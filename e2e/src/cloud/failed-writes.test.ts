import { describe, expect, test } from "vitest";
import { CLUSTER, edited, exposed, leaving, prefixOf } from "../support/azure.ts";
import { aCluster, INTERNAL, namesOf, refusal } from "../support/balanced.ts";
import { signal } from "../support/site.ts";

describe("a Service", () => {
  test("that Azure refuses holds up no other", async () => {
    const azure = await aCluster();
    const services = [1, 2, 3, 4, 5].map((n) =>
      exposed(`s${n}`, INTERNAL, n === 4 ? { loadBalancerIP: "10.9.0.1" } : {}),
    );
    const { addresses, failures } = await azure.sync(services);
    expect(addresses.map(Boolean)).toEqual([true, true, true, false, true]);
    expect(failures[3]).toContain("PrivateIPAddressNotInSubnet");
  });

  test.for([
    ["refuses the link", { reply: refusal(403, "LinkedAuthorizationFailed") }],
    ["fails later", { failsLater: "LinkedAuthorizationFailed" }],
  ])("for which Azure %s holds up no other, and leaves the balancer sound", async ([, fault]) => {
    const azure = await aCluster();
    const services = [1, 2, 3, 4].map((n) => exposed(`s${n}`, INTERNAL));
    await azure.settle(services.slice(0, 1));
    azure.simulator.faults.add({
      method: "PUT",
      url: /loadBalancers/,
      body: new RegExp(prefixOf(services[3])),
      ...fault,
    });
    expect((await azure.sync(services)).addresses.map(Boolean)).toEqual([true, true, true, false]);
    expect(azure.balancer("blue-internal")).toMatchObject({
      provisioningState: "Succeeded",
      loadBalancingRules: [{}, {}, {}],
    });
  });

  describe("on a balancer that an earlier process has left failed", () => {
    /** The write for `bad` fails later, and its undo is refused. */
    async function aFailedBalancer(badIn = async (_azure) => ({ ...exposed("bad", INTERNAL), isNew: true })) {
      const azure = await aCluster();
      const [restored, bad] = [exposed("restored", INTERNAL), await badIn(azure)];
      const [address] = (await azure.settle([restored])).addresses;
      const { faults } = azure.simulator;
      const write = { method: "PUT", url: /loadBalancers/ };
      const locked = { ...write, reply: refusal(409, "Locked") };
      faults.add({ ...write, body: new RegExp(prefixOf(bad)), failsLater: "Broken" }).add(locked);
      await azure.sync([restored, bad]);
      faults.delete(locked);
      expect(azure.balancer("blue-internal").provisioningState).toBe("Failed");
      const lacking = (service, from) =>
        azure.calls(from).filter(({ method, body }) => method !== "GET" && !body.includes(prefixOf(service)));
      return { azure, restored, bad, address, lacking };
    }

    test("is served once the new one at fault is withdrawn, and loses nothing for an empty status", async () => {
      const { azure, restored, bad, address, lacking } = await aFailedBalancer();
      const from = azure.simulator.calls.length;
      expect(await azure.sync([restored, bad, { ...exposed("good", INTERNAL), isNew: true }])).toMatchObject({
        addresses: [address, undefined, expect.any(String)],
        failures: [undefined, expect.stringContaining("Broken"), undefined],
      });
      expect(azure.balancer("blue-internal").provisioningState).toBe("Succeeded");
      expect(lacking(restored, from)).toEqual([]);
    });

    test("is served though the new one at fault has since been given a bad annotation", async () => {
      const { azure, restored, bad, address, lacking } = await aFailedBalancer();
      const from = azure.simulator.calls.length;
      const worse = edited(bad, { "azure-load-balancer-internal": "yes" });
      expect(await azure.sync([restored, worse])).toMatchObject({
        addresses: [address, undefined],
        failures: [undefined, expect.stringContaining("azure-load-balancer-internal is wrong")],
      });
      expect(azure.balancer("blue-internal").provisioningState).toBe("Succeeded");
      expect(lacking(restored, from)).toEqual([]);
    });

    test("is served once one that was moving there is withdrawn, which stays where it is reached", async () => {
      const { azure, restored, bad, address, lacking } = await aFailedBalancer(async ({ sync }) => {
        const web = exposed("web");
        return { ...edited(web, INTERNAL), addresses: (await sync([web])).addresses };
      });
      const from = azure.simulator.calls.length;
      expect(await azure.sync([{ ...restored, addresses: [address] }, bad])).toMatchObject({
        addresses: [address, undefined],
        failures: [undefined, expect.stringContaining("Broken")],
      });
      expect(azure.balancer("blue-internal").provisioningState).toBe("Succeeded");
      expect(namesOf(azure.balancer().frontendIPConfigurations)).toEqual([prefixOf(bad)]);
      expect(lacking(restored, from)).toEqual([]);
    });

    test("is not withdrawn under a wrong --cluster-name", async () => {
      const { azure, restored, bad } = await aFailedBalancer();
      const from = azure.simulator.calls.length;
      const balancers = (await azure.provider()).balancers("green");
      await balancers.sync({ services: [restored, bad], nodes: azure.nodes }, signal);
      expect(azure.writes(from)).toEqual([]);
    });

    test("is not withdrawn if the failure has passed", async () => {
      const { azure, restored, bad, lacking } = await aFailedBalancer();
      azure.simulator.faults.clear();
      const from = azure.simulator.calls.length;
      await azure.settle([restored, bad]);
      expect(lacking(bad, from)).toEqual([]);
    });
  });

  describe("on a balancer whose undo Azure has refused", () => {
    /** In one process, the write of what `change` makes of a served Service fails later. */
    async function aRefusedUndo(change, fault?) {
      const azure = await aCluster();
      const [steady, web] = [exposed("steady"), exposed("web")];
      const balancers = (await azure.provider()).balancers(CLUSTER);
      const failuresOf = async (...services) =>
        [...(await balancers.sync({ services, nodes: azure.nodes }, signal)).values()].map(
          ({ failure }) => failure?.message,
        );
      await failuresOf(steady, web);
      const write = { method: "PUT", url: /loadBalancers/ };
      const locked = { ...write, reply: refusal(409, "Locked") };
      const failure = { ...write, failsLater: "Broken" };
      const { faults } = azure.simulator;
      faults.add({ ...failure, times: 1 }).add(locked);
      if (fault) faults.add({ ...failure, body: fault });
      const changed = change(web);
      await failuresOf(changed);
      expect(azure.balancer().provisioningState).toBe("Failed");
      const ports = () =>
        azure.balancer().loadBalancingRules.map(({ properties }) => properties.frontendPort);
      return { azure, steady, changed, failuresOf, ports, unlock: () => faults.delete(locked) };
    }
    const aBadEdit = () =>
      aRefusedUndo((web) => edited(web, {}, { ports: [{ ...web.spec.ports[0], port: 666 }] }), /TCP-666/);

    test("gets back what it had before its bad edit, and holds up no other", async () => {
      const { steady, changed, failuresOf, ports, unlock } = await aBadEdit();
      expect(await failuresOf(steady)).toEqual([expect.stringContaining("Locked")]);
      unlock();
      expect(await failuresOf(steady, changed, exposed("next", {}, {}, [443]))).toEqual([
        undefined,
        expect.stringContaining("Broken"),
        undefined,
      ]);
      expect(ports()).toEqual([80, 80, 443]);
    });

    test("loses nothing that somebody else has written since", async () => {
      const { azure, steady, failuresOf, unlock } = await aBadEdit();
      const { manager } = azure.simulator;
      const stored = manager.put(manager.get(azure.group.network("loadBalancers/blue")));
      stored.properties.probes.push({ name: "theirs", properties: { port: 1 } });
      unlock();
      await failuresOf(steady);
      expect(namesOf(azure.balancer().probes)).toContain("theirs");
    });

    test("is not brought back after its deletion", async () => {
      const { azure, steady, changed, failuresOf, ports, unlock } = await aRefusedUndo(leaving);
      expect(await failuresOf(changed)).toEqual([undefined]);
      unlock();
      const from = azure.simulator.calls.length;
      expect(await failuresOf(steady)).toEqual([undefined]);
      expect([azure.writes(from), ports()]).toEqual([["PUT loadBalancers/blue"], [80]]);
    });
  });

  test("whose failed write made the balancer leaves none, and an undo erases nothing of others", async () => {
    const azure = await aCluster();
    const [bad, good] = [exposed("bad", INTERNAL), exposed("good")];
    azure.simulator.faults.add({ method: "PUT", url: /blue-internal/, failsLater: "Broken" });
    await azure.sync([bad]);
    expect(azure.leftovers()).toEqual([]);

    const before = () =>
      azure.simulator.manager
        .get(azure.group.network("networkSecurityGroups/guard"))
        .properties.securityRules.push({ name: "theirs" });
    const after = () => azure.simulator.faults.add({ method: "GET", url: /guard/, times: 1, before });
    azure.simulator.faults.add({
      method: "PUT",
      url: /guard/,
      times: 1,
      failsLater: "Broken",
      before: after,
    });
    await azure.sync([good]);
    expect(namesOf(azure.rules())).toContain("theirs");
  });

  test.for([400, 409])(
    "among many costs few writes while the whole balancer is refused with %i",
    async (status) => {
      const azure = await aCluster();
      const services = Array.from({ length: 33 }, (_, n) => exposed(`s${n}`, INTERNAL));
      await azure.settle(services.slice(0, 1));
      azure.simulator.faults.add({ method: "PUT", url: /loadBalancers/, reply: refusal(status, "Locked") });
      const { failures, writes } = await azure.sync(services);
      expect(failures.filter(Boolean)).toHaveLength(32);
      expect(writes.length).toBeLessThan(8);
    },
  );

  test("whose write fails later has no address until it has been written again", async () => {
    const azure = await aCluster();
    const web = exposed("web");
    for (const type of ["publicIPAddresses", "loadBalancers", "networkSecurityGroups"]) {
      azure.simulator.faults.add({
        method: "PUT",
        url: new RegExp(type),
        times: 1,
        failsLater: "InternalServerError",
      });
      expect(await azure.sync([web])).toMatchObject({
        addresses: [undefined],
        failures: [expect.stringMatching(`PUT ${type}.*failed with InternalServerError`)],
      });
    }
    expect((await azure.settle([web])).addresses[0]).toBeDefined();
  });

  test("is written again on a fresh copy when somebody else wrote first, and unknown fields stay", async () => {
    const azure = await aCluster();
    const web = exposed("web");
    await azure.settle([web]);
    const before = () => {
      const stored = azure.read("loadBalancers/blue");
      stored.properties.probes.push({ name: "theirs", properties: { port: 1 } });
      stored.properties.loadBalancingRules[0].properties.novelty = { kept: true };
      azure.simulator.manager.write(stored.id, { ...stored, future: 1 });
    };
    azure.simulator.faults.add({ method: "PUT", url: /loadBalancers/, times: 1, before });
    await azure.settle([edited(web, { "azure-load-balancer-tcp-idle-timeout": "30" })]);

    expect(azure.calls().filter(({ reply }) => reply.status === 412)).toHaveLength(1);
    expect(azure.read("loadBalancers/blue")).toMatchObject({
      future: 1,
      properties: {
        loadBalancingRules: [{ properties: { novelty: { kept: true }, idleTimeoutInMinutes: 30 } }],
      },
    });
    expect(namesOf(azure.balancer().probes)).toContain("theirs");
  });
});
