import { describe, expect, test } from "vitest";
import { edited, exposed, leaving, prefixOf } from "../support/azure.ts";
import { aCluster, INTERNAL, namesOf } from "../support/balanced.ts";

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
