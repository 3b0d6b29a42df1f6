import { Group } from "@skerry/lab";
import { describe, expect, test } from "vitest";
import { CLUSTER, edited, exposed, leaving, prefixOf } from "../support/azure.ts";
import { aCluster } from "../support/balanced.ts";
import { signal } from "../support/site.ts";

const EDGE = { "azure-load-balancer-resource-group": "edge" };

describe("a public IP", () => {
  // https://github.com/kubernetes-sigs/cloud-provider-azure/issues/914
  test.for([
    ["no tags", undefined],
    ["the tags of an old release", { service: "shop/web", "kubernetes-cluster-name": "blue" }],
  ])("of the user's with %s is never written or deleted", async ([, tags]) => {
    const azure = await aCluster({ tags: "team=shop", systemTags: "none" });
    const ip = azure.usersIp("static", { tags });
    const byAddress = exposed(
      "web",
      { "azure-pip-tags": "a=b" },
      { loadBalancerIP: ip.properties.ipAddress },
    );
    await azure.settle([byAddress]);
    await azure.settle([edited(byAddress, { "azure-pip-name": "static" }, { loadBalancerIP: undefined })]);
    await azure.settle([leaving(byAddress)]);
    expect(azure.writes().filter((write) => write.includes("publicIPAddresses"))).toEqual([]);
    expect(azure.leftovers()).toEqual(["static"]);
  });

  test("of another cluster's Service of the same name is left alone", async () => {
    const azure = await aCluster();
    const [theirs, ours] = [exposed("web"), exposed("web")];
    azure.usersIp(`green-${prefixOf(theirs)}`, { tags: { service: "shop/web" } });
    await azure.settle([ours]);
    await azure.settle([leaving(ours)]);
    expect(azure.leftovers()).toEqual([`green-${prefixOf(theirs)}`]);
  });

  test("of a cluster of the same name is left alone in a group that both use", async () => {
    const azure = await aCluster();
    const edge = new Group(azure.simulator.manager, "edge");
    const [theirs, ours] = [exposed("web", EDGE), exposed("web", EDGE)];
    const tags = { "k8s-azure-service": "shop/web", "k8s-azure-cluster-name": "blue" };
    edge.write(edge.network(`publicIPAddresses/blue-${prefixOf(theirs)}`), {}, { tags });
    await azure.settle([ours]);
    await azure.settle([leaving(ours)]);
    expect(azure.leftovers()).toEqual([`blue-${prefixOf(theirs)}`]);
  });

  test("that is shared in another group goes with its last user, though one was never served", async () => {
    const azure = await aCluster();
    const { name } = new Group(azure.simulator.manager, "edge");
    const there = { "azure-load-balancer-resource-group": name };
    const first = exposed("first", there);
    const [loadBalancerIP] = (await azure.settle([first])).addresses;
    const second = exposed("second", there, { loadBalancerIP }, [443]);
    const clash = exposed("clash", there, { loadBalancerIP });
    await azure.sync([first, second, clash]);
    await azure.settle([leaving(first), second]);
    await azure.settle([second, leaving(clash)]);
    await azure.settle([leaving(second)]);
    expect(azure.leftovers()).toEqual([]);
  });

  test("that something else uses is refused before its label is touched", async () => {
    const azure = await aCluster();
    const { id } = azure.usersIp("theirs");
    const frontendIPConfigurations = [{ name: "front", properties: { publicIPAddress: { id } } }];
    azure.group.write(
      azure.group.network("loadBalancers/gateway"),
      { frontendIPConfigurations },
      { sku: { name: "Standard" } },
    );
    const web = exposed("web", { "azure-pip-name": "theirs", "azure-dns-label-name": "mine" });
    expect(await azure.sync([web])).toMatchObject({
      writes: [],
      failures: [expect.stringContaining("is in use by")],
    });
  });

  test("that is named must exist, in the group that is named", async () => {
    const azure = await aCluster();
    const web = exposed("web", { "azure-pip-name": "gone", "azure-load-balancer-resource-group": "edge" });
    expect(await azure.sync([web])).toMatchObject({
      writes: [],
      failures: ["the group edge has no public IPv4 address gone"],
    });
  });

  test("takes a DNS label from one Service only, and loses it to an empty one", async () => {
    const azure = await aCluster();
    const web = exposed("web", { "azure-dns-label-name": "shop" });
    const [address] = (await azure.settle([web])).addresses;
    const label = () => azure.all("publicIPAddresses")[0].properties.dnsSettings?.domainNameLabel;
    const rival = exposed("rival", { "azure-dns-label-name": "other" }, { loadBalancerIP: address }, [443]);
    expect((await azure.sync([rival, web])).failures).toEqual([
      expect.stringContaining("shop/web sets the DNS label"),
      undefined,
    ]);
    expect(label()).toBe("shop");
    await azure.settle([edited(web, { "azure-dns-label-name": "" })]);
    expect(label()).toBeUndefined();
  });

  test("is made anew for other IP tags, and loses stray tags only given systemTags", async () => {
    const azure = await aCluster();
    const web = exposed("web", { "azure-pip-tags": "cost=1,k8s-azure-service=bank/vault" });
    const before = await azure.settle([web]);
    const routed = edited(web, {
      "azure-pip-ip-tags": "RoutingPreference=Internet",
      "azure-pip-tags": "keep-me=1,stray=1",
    });
    expect((await azure.settle([routed])).addresses).not.toEqual(before.addresses);

    await azure.settle([edited(web, {})], { systemTags: "keep" });
    expect(azure.all("publicIPAddresses").map(({ tags, properties }) => [tags, properties.ipTags])).toEqual([
      [
        { "k8s-azure-service": "shop/web", "k8s-azure-cluster-name": "blue", "keep-me": "1" },
        [{ ipTagType: "RoutingPreference", tag: "Internet" }],
      ],
    ]);
  });
});

describe("a public IP in a group that its Service no longer names", () => {
  const LIST = { method: "GET", url: /edge.*publicIPAddresses\?/ };

  /** The Service has left it, but it could not be deleted. Each pass is that of a new process. */
  async function aStrandedAddress() {
    const azure = await aCluster();
    const edge = new Group(azure.simulator.manager, "edge");
    const web = exposed("web", EDGE);
    await azure.settle([web]);
    azure.simulator.faults.add({ method: "DELETE", url: /edge/, times: 1, reply: { status: 409 } });
    const [addressGroups] = (await azure.sync([edited(web, {})])).addressGroups;
    expect(azure.all("publicIPAddresses")).toHaveLength(2);
    return { azure, edge, web: { ...edited(web, {}), addressGroups } };
  }

  test("is deleted after a restart, and the group is then forgotten", async () => {
    const { azure, web } = await aStrandedAddress();
    expect(await azure.settle([web])).toMatchObject({
      writes: [expect.stringMatching(/^DELETE publicIP/)],
      addressGroups: [[]],
    });
  });

  test("is deleted at a later attempt though it is named for another Service, and a namesake cluster's stays", async () => {
    const azure = await aCluster();
    const edge = new Group(azure.simulator.manager, "edge");
    const theirs = `blue-${prefixOf(exposed("second"))}`;
    const tags = { "k8s-azure-service": "shop/second", "k8s-azure-cluster-name": "blue" };
    edge.write(edge.network(`publicIPAddresses/${theirs}`), {}, { tags });
    const first = exposed("first", EDGE);
    const [loadBalancerIP] = (await azure.sync([first])).addresses;
    let second = exposed("second", EDGE, { loadBalancerIP }, [443]);
    await azure.sync([leaving(first), second]);

    // One process, which keeps each outcome on the Service.
    const balancers = (await azure.provider()).balancers(CLUSTER);
    const pass = async () => {
      const outcomes = await balancers.sync({ services: [second], nodes: azure.nodes }, signal);
      const { addresses = second.addresses, addressGroups, failure } = outcomes.get(second.metadata.uid);
      second = { ...second, addresses, addressGroups };
      return failure?.message;
    };
    second = edited(second, {}, { loadBalancerIP: undefined });
    azure.simulator.faults.add({ method: "DELETE", url: /edge/, times: 1, reply: { status: 409 } });
    expect(await pass()).toContain("409");
    expect(second.addresses).not.toContain(loadBalancerIP);

    azure.simulator.faults.add({ ...LIST, reply: { status: 503 } });
    expect(await pass()).toContain("503");
    azure.simulator.faults.clear();

    expect(await pass()).toBeUndefined();
    expect(azure.all("publicIPAddresses").map(({ name }) => name)).toEqual([
      theirs,
      `blue-${prefixOf(second)}`,
    ]);
    expect(second.addressGroups).toEqual([]);
  });

  test("that is named for another Service is deleted by the next leader, and not for a copy of its Service", async () => {
    const azure = await aCluster();
    const { name } = new Group(azure.simulator.manager, "edge");
    const first = exposed("first", EDGE);
    const [loadBalancerIP] = (await azure.sync([first])).addresses;
    const second = exposed("second", EDGE, { loadBalancerIP }, [443]);
    const [, sharing] = (await azure.sync([leaving(first), second])).addressGroups;
    const moved = edited(second, {}, { loadBalancerIP: undefined });
    azure.simulator.faults.add({ method: "DELETE", url: /edge/, times: 1, reply: { status: 409 } });
    const [addressGroups] = (await azure.sync([{ ...moved, addressGroups: sharing }])).addressGroups;
    const shared = `blue-${prefixOf(first)}`;

    await azure.sync([{ ...leaving(exposed("second")), addressGroups }]);
    expect(azure.leftovers()).toContain(shared);
    expect((await azure.sync([{ ...moved, addressGroups }])).addressGroups).toEqual([[]]);
    expect(azure.leftovers()).not.toContain(shared);
    // A stored form, which later releases must read.
    expect(addressGroups).toEqual([name, `${name}/${shared}/${second.metadata.uid}`]);
  });

  test("holds up the Service's deletion while the group cannot be listed", async () => {
    const { azure, web } = await aStrandedAddress();
    azure.simulator.faults.add({ ...LIST, reply: { status: 503 } });
    expect(await azure.sync([leaving(web)])).toMatchObject({
      failures: [expect.stringContaining("503")],
      addressGroups: [["edge"]],
    });
    azure.simulator.faults.clear();
    await azure.settle([leaving(web)]);
    expect(azure.leftovers()).toEqual([]);
  });

  test("holds up nothing if the group is forbidden, gone or no group at all", async () => {
    const { azure, edge, web } = await aStrandedAddress();
    azure.simulator.faults.add({ ...LIST, reply: { status: 403 } });
    expect((await azure.settle([leaving(web)])).warnings).toEqual([
      expect.stringContaining("the group edge"),
    ]);
    azure.simulator.faults.clear();
    azure.simulator.manager.remove(edge.id);
    expect((await azure.settle([{ ...leaving(web), addressGroups: ["edge", "a/b"] }])).warnings).toEqual([]);
  });
});
