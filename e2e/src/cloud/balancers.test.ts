import { describe, expect, test } from "vitest";
import { CLUSTER, edited, exposed, leaving, prefixOf } from "../support/azure.ts";
import { aCluster, INTERNAL, namesOf } from "../support/balanced.ts";
import { signal } from "../support/site.ts";

const refusal = (status, code) => ({ status, body: { error: { code, message: "No." } } });

describe("a Service", () => {
  test("gets an address, a rule, a probe and a security rule under upstream's names, and leaves nothing", async () => {
    const azure = await aCluster({ tags: "team=shop" });
    const web = exposed("web", {}, { sessionAffinity: "ClientIP" });
    const [p, { addresses }] = [prefixOf(web), await azure.settle([web])];

    expect(azure.read(`publicIPAddresses/blue-${p}`)).toMatchObject({
      zones: ["1", "2", "3"],
      sku: { name: "Standard" },
      tags: { "k8s-azure-service": "shop/web", "k8s-azure-cluster-name": "blue", team: "shop" },
      properties: { ipAddress: addresses[0], publicIPAllocationMethod: "Static" },
    });
    const rule = {
      protocol: "Tcp",
      frontendPort: 80,
      backendPort: 80,
      enableFloatingIP: true,
      enableTcpReset: true,
      loadDistribution: "SourceIP",
    };
    expect(azure.balancer()).toMatchObject({
      frontendIPConfigurations: [{ name: p }],
      loadBalancingRules: [{ name: `${p}-TCP-80`, properties: rule }],
      probes: [
        {
          name: `${p}-TCP-80`,
          properties: {
            protocol: "Tcp",
            port: web.spec.ports[0].nodePort,
            intervalInSeconds: 5,
            numberOfProbes: 2,
          },
        },
      ],
      backendAddressPools: [
        {
          name: "blue",
          properties: {
            loadBalancerBackendAddresses: azure.nodes.map(({ addresses: [ipAddress] }) => ({
              properties: { ipAddress },
            })),
          },
        },
      ],
    });
    expect(azure.rules()).toMatchObject([
      {
        name: `${p}-TCP-80-Internet`,
        properties: {
          priority: 500,
          access: "Allow",
          destinationAddressPrefix: addresses[0],
          destinationPortRange: "80",
        },
      },
    ]);

    await azure.settle([leaving(web)]);
    expect(azure.leftovers()).toEqual([]);
  });

  test("that turns internal is served there before its public frontend goes", async () => {
    const azure = await aCluster();
    const web = exposed("web");
    await azure.settle([web]);
    const inner = edited(
      web,
      { ...INTERNAL, "azure-load-balancer-internal-subnet": "other" },
      { loadBalancerIP: "10.1.0.9" },
    );
    const { addresses, writes } = await azure.settle([inner]);

    expect(addresses).toEqual(["10.1.0.9"]);
    expect(writes.indexOf("PUT loadBalancers/blue-internal")).toBeLessThan(
      writes.indexOf("DELETE loadBalancers/blue"),
    );
    expect(azure.leftovers()).toEqual(["blue-internal"]);
    expect(namesOf(azure.balancer("blue-internal").loadBalancingRules)).toEqual([
      `${prefixOf(web)}-other-TCP-80`,
    ]);
  });

  test("of two families gets an address of each, and keeps one when it loses the other", async () => {
    const azure = await aCluster();
    azure.addNode({ addresses: ["10.0.0.9", "fd00::9"], scaleSet: "both" });
    const web = exposed("web", {}, { ipFamilies: ["IPv6", "IPv4"] });
    const [six] = (await azure.settle([web])).addresses[0].split(",");
    expect(namesOf(azure.balancer().backendAddressPools)).toEqual(["blue", "blue-IPv6"]);
    expect(azure.rules()).toHaveLength(2);

    expect((await azure.settle([edited(web, {}, { ipFamilies: ["IPv6"] })])).addresses).toEqual([six]);
    expect((await azure.settle([web])).addresses[0]).toContain(six);
  });

  test("with HA ports has exactly one rule, named and probed after its first port", async () => {
    const azure = await aCluster();
    const db = exposed(
      "db",
      { ...INTERNAL, "azure-load-balancer-enable-high-availability-ports": "true" },
      {},
      [5432, 5433, 5434],
    );
    await azure.settle([db]);
    expect(azure.balancer("blue-internal")).toMatchObject({
      loadBalancingRules: [
        {
          name: `${prefixOf(db)}-TCP-5432`,
          properties: { protocol: "All", frontendPort: 0, backendPort: 0 },
        },
      ],
      probes: [{ properties: { port: db.spec.ports[0].nodePort } }],
    });
  });

  test.for([
    ["public", {}],
    ["internal", INTERNAL],
  ])("shares a %s frontend, which goes with its last user", async ([, annotations]) => {
    const azure = await aCluster();
    const first = exposed("first", annotations);
    const [address] = (await azure.settle([first])).addresses;
    const second = exposed("second", annotations, { loadBalancerIP: address }, [443]);
    const clash = exposed("clash", annotations, { loadBalancerIP: address });

    expect(await azure.sync([first, second, clash])).toMatchObject({
      addresses: [address, address, undefined],
      failures: [undefined, undefined, expect.stringContaining("TCP port 80 of this address is taken")],
    });
    expect((await azure.settle([leaving(first), second, leaving(clash)])).addresses[1]).toBe(address);
    await azure.settle([leaving(second)]);
    expect(azure.leftovers()).toEqual([]);
  });

  test("moves to another address while a second Service stays on the frontend that is named for it", async () => {
    const azure = await aCluster();
    const first = exposed("first");
    const [address] = (await azure.settle([first])).addresses;
    const second = exposed("second", {}, { loadBalancerIP: address }, [443]);
    await azure.settle([first, second]);
    const own = azure.usersIp("own").properties.ipAddress;

    expect((await azure.settle([edited(first, { "azure-pip-name": "own" }), second])).addresses).toEqual([
      own,
      address,
    ]);
    await azure.settle([leaving(first), leaving(second)]);
    expect(azure.leftovers()).toEqual(["own"]);
  });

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

  test("with a bad annotation keeps what it has, is told which, and can be deleted", async () => {
    const azure = await aCluster();
    const web = exposed("web");
    await azure.settle([web]);
    const bad = edited(web, { "azure-load-balancer-internal": "yes", "azure-pls-create": "true" });
    expect(await azure.sync([bad])).toMatchObject({
      writes: [],
      failures: [expect.stringContaining("azure-load-balancer-internal is wrong: it must be true or false")],
      warnings: [expect.stringContaining("azure-pls-create has no effect")],
    });
    await azure.settle([leaving(bad)]);
    expect(azure.leftovers()).toEqual([]);
  });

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

  test("is not moved to a new address by a wrong --cluster-name", async () => {
    const azure = await aCluster();
    const web = exposed("web");
    const other = (await azure.provider()).balancers("kubernetes");
    await other.sync({ services: [web], nodes: azure.nodes }, AbortSignal.timeout(60_000));
    expect(await azure.sync([web])).toMatchObject({
      writes: [],
      failures: [expect.stringContaining("no pool of the cluster blue")],
    });
  });
});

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
