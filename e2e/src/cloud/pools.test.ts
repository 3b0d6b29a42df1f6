import { describe, expect, test } from "vitest";
import { exposed, leaving } from "../support/azure.ts";
import { aCluster, INTERNAL, namesOf } from "../support/balanced.ts";

describe("pools", () => {
  const BY_CARD = { loadBalancerBackendPoolConfigurationType: "nodeIPConfiguration" };
  const membersOf = (azure, name) => {
    const { backendIPConfigurations = [], loadBalancerBackendAddresses } =
      azure.balancer(name).backendAddressPools[0].properties;
    const found = (node) =>
      backendIPConfigurations.some(
        ({ id }) => id.includes(`${node.id}/`) || id.includes(`/${node.name}-nic/`),
      );
    return [...namesOf(loadBalancerBackendAddresses), ...namesOf(azure.nodes.filter(found))];
  };

  test("follow the nodes, without masters, excluded nodes and unmanaged ones", async () => {
    const azure = await aCluster();
    const web = exposed("web");
    await azure.settle([web]);
    azure.addNode({}, { "node-role.kubernetes.io/control-plane": "" });
    azure.addNode({}, { "node.kubernetes.io/exclude-from-external-load-balancers": "" });
    azure.addNode({}, { "kubernetes.azure.com/managed": "false" });
    azure.addNode();
    azure.nodes.shift();
    expect((await azure.settle([web])).writes).toEqual(["PUT loadBalancers/blue/backendAddressPools/blue"]);
    expect(membersOf(azure, "blue")).toEqual(["pool000001", "pool000005"]);
  });

  test("take a node back whose former address another has taken", async () => {
    const azure = await aCluster();
    const web = exposed("web");
    await azure.settle([web]);
    const [returned] = azure.nodes;
    azure.addNode({ addresses: returned.addresses });
    returned.addresses = ["10.0.0.9"];
    await azure.settle([web]);
    const { loadBalancerBackendAddresses: entries } = azure.balancer().backendAddressPools[0].properties;
    expect(entries.map(({ properties }) => properties.ipAddress)).toEqual([
      "10.0.0.4",
      "10.0.0.5",
      "10.0.0.9",
    ]);
  });

  test("of network interfaces take an availability set's machine beside a scale set's, and are left before a deletion", async () => {
    const azure = await aCluster(BY_CARD);
    azure.addNode({ name: "lone", availabilitySet: "old" });
    const web = exposed("web");
    await azure.settle([web]);
    expect(membersOf(azure, "blue")).toEqual(["lone", "pool000000", "pool000001"]);
    await azure.settle([leaving(web)]);
    expect(azure.leftovers()).toEqual([]);
  });

  test("of network interfaces read many instances as a list, and by name one that has changed since", async () => {
    const azure = await aCluster(BY_CARD);
    const [changed, deleted] = [azure.addNode(), azure.addNode(), azure.addNode()];
    const { manager, faults } = azure.simulator;
    const theirs = { name: "theirs", properties: { ipConfigurations: [] } };
    const cards = () =>
      manager.get(changed.id).properties.networkProfileConfiguration.networkInterfaceConfigurations;
    const before = () => {
      cards().push(theirs);
      manager.put(manager.get(changed.id));
    };
    faults.add({ method: "PUT", url: /virtualMachines\/2\?/i, times: 1, before });
    faults.add({
      method: "PUT",
      url: /virtualMachines\/3\?/i,
      times: 1,
      before: () => manager.remove(deleted.id),
    });
    const readByName = () =>
      azure
        .calls()
        .flatMap(({ method, url }) => (method === "GET" && /virtualMachines\/(\d+)/i.exec(url)?.[1]) || []);

    const web = exposed("web");
    expect((await azure.sync([web])).failures).toEqual([undefined]);
    expect(membersOf(azure, "blue")).toEqual(["pool000000", "pool000001", "pool000002", "pool000004"]);
    expect(cards()).toContainEqual(theirs);
    azure.nodes.splice(azure.nodes.indexOf(deleted), 1);
    await azure.settle([leaving(web)]);
    expect(azure.leftovers()).toEqual([]);
    expect(readByName().sort()).toEqual(["2", "3"]);
  });

  test("are left by a scale set that Azure names when it refuses a deletion", async () => {
    const azure = await aCluster(BY_CARD);
    const web = exposed("web");
    await azure.settle([web]);
    for (const { id } of azure.nodes.splice(0)) azure.simulator.manager.remove(id);
    expect((await azure.settle([leaving(web)])).writes).toContain("PUT virtualMachineScaleSets/pool");
    expect(azure.leftovers()).toEqual([]);
  });

  test("wait for an instance that has no network profile yet, which is not gone", async () => {
    const azure = await aCluster(BY_CARD);
    const { properties } = azure.simulator.manager.get(azure.nodes[1].id);
    const { networkProfileConfiguration } = properties;
    delete properties.networkProfileConfiguration;
    const web = exposed("web");
    expect(await azure.sync([web])).toMatchObject({
      addresses: [expect.any(String)],
      failures: [expect.stringContaining("no network profile yet")],
    });
    const seen = (await azure.provider()).machines.look(azure.nodes.slice(1), AbortSignal.timeout(60_000));
    expect(await seen.get("pool000001")).toMatchObject({ power: "on" });

    Object.assign(properties, { networkProfileConfiguration });
    await azure.settle([web]);
    expect(membersOf(azure, "blue")).toHaveLength(2);
  });

  test("that are preconfigured are neither filled nor deleted", async () => {
    const azure = await aCluster({ preConfiguredBackendPoolLoadBalancerTypes: "external" });
    const web = exposed("web");
    await azure.settle([web]);
    expect(membersOf(azure, "blue")).toEqual([]);
    await azure.settle([leaving(web)]);
    expect(azure.leftovers()).toEqual(["blue"]);
  });

  test("of basic balancers are one for each set, and __auto__ fills them in turn up to the limit", async () => {
    const azure = await aCluster({
      loadBalancerSku: "basic",
      primaryScaleSetName: "pool",
      maximumLoadBalancerRuleCount: 1,
    });
    azure.addNode({ scaleSet: "gpu" });
    const services = ["a", "b", "c"].map((name) => exposed(name, { "azure-load-balancer-mode": "__auto__" }));
    expect((await azure.sync(services)).failures).toEqual([
      undefined,
      undefined,
      expect.stringContaining("has 1 rules"),
    ]);
    expect([membersOf(azure, "blue"), membersOf(azure, "gpu")]).toEqual([
      ["pool000000", "pool000001"],
      ["gpu000002"],
    ]);
  });

  test.for([
    ["addresses", {}],
    ["network interfaces", BY_CARD],
  ])(
    "of %s: a set gives up its own balancers for the primary ones, and takes them back",
    async ([, type]) => {
      const azure = await aCluster({
        ...type,
        enableMultipleStandardLoadBalancers: true,
        primaryScaleSetName: "pool",
      });
      azure.addNode({ scaleSet: "gpu" });
      const MODE = { "azure-load-balancer-mode": "gpu" };
      const services = [
        exposed("a"),
        exposed("b", INTERNAL),
        exposed("c", MODE),
        exposed("d", { ...MODE, ...INTERNAL }),
      ];
      const { addresses } = await azure.settle(services);
      const layout = () =>
        azure
          .all("loadBalancers")
          .map(({ name }) => `${name} ${membersOf(azure, name).length}`)
          .sort();
      const apart = ["blue 2", "blue-internal 2", "gpu 1", "gpu-internal 1"];
      expect(layout()).toEqual(apart);

      const shared = await azure.settle(services, { nodePoolsWithoutDedicatedSLB: "GPU" });
      expect(layout()).toEqual(["blue 3", "blue-internal 3"]);
      expect(shared.addresses.slice(0, 3)).toEqual(addresses.slice(0, 3));
      await azure.settle(services);
      expect(layout()).toEqual(apart);
    },
  );

  test("stay for a Service that cannot move, and a shared address moves only with all its users", async () => {
    const azure = await aCluster({ enableMultipleStandardLoadBalancers: true, primaryScaleSetName: "pool" });
    azure.addNode({ scaleSet: "gpu" });
    const MODE = { "azure-load-balancer-mode": "gpu" };
    const first = exposed("first", MODE);
    const [address] = (await azure.settle([first])).addresses;
    const second = exposed("second", MODE, { loadBalancerIP: address }, [443]);
    await azure.settle([first, second]);

    const shared = { nodePoolsWithoutDedicatedSLB: "gpu" };
    expect(await azure.sync([first], shared)).toMatchObject({
      writes: [],
      failures: [expect.stringContaining("cannot go to blue")],
    });
    expect((await azure.settle([first, second], shared)).addresses).toEqual([address, address]);
    expect(namesOf(azure.all("loadBalancers"))).toEqual(["blue"]);
  });

  test("of today's configurations take the nodes and Services that they select", async () => {
    const selector = { matchLabels: { tier: "edge" } };
    const azure = await aCluster({
      multipleStandardLoadBalancerConfigurations: [
        { name: "blue", primaryVMSet: "pool" },
        { name: "edge", primaryVMSet: "gpu", serviceNamespaceSelector: selector, nodeSelector: selector },
      ],
    });
    azure.addNode({ scaleSet: "gpu" });
    azure.addNode({ scaleSet: "spot" });
    await azure.settle([exposed("a"), { ...exposed("b"), namespaceLabels: selector.matchLabels }]);
    expect([membersOf(azure, "blue"), membersOf(azure, "edge")]).toEqual([
      ["pool000000", "pool000001", "spot000003"],
      ["gpu000002"],
    ]);
  });
});
