import { expect, test } from "vitest";
import { Example } from "../../src/support/example.ts";
import { serviceImport } from "../../src/support/export-manifests.ts";
import { importedEndpoints } from "../../src/support/exports.ts";
import { ok, refused } from "../../src/support/run.ts";
import { inShop, MEGABYTE, nameOf, network } from "./shop.ts";

export function tunnelStories(shop) {
  const { fleet, pods } = shop;
  const [one, two] = fleet.members;
  const [far, last] = [pods[1], pods[3]];
  const addressOf = async ({ site, name }) => (await site.get(inShop("v1", "Pod", name))).status.podIP;

  test("an overlap with no alias is refused, and no member is given endpoints that are its own pods", async () => {
    await fleet.hub.put(network({}));
    await expect
      .poll(() => shop.ready())
      .toMatchObject({ reason: "Overlap", message: expect.stringContaining("give it an alias") });
    expect((await shop.status()).clusters.map(({ state }) => state).sort()).toEqual([
      expect.not.stringMatching("Refused"),
      "Refused",
    ]);
    await expect.poll(() => importedEndpoints(one, serviceImport("shop", last.name))).toEqual([]);
    expect(await refused(fleet.skerry("network", "check", "--timeout=8s"))).toContain("FAILED");
  });

  test("an alias of the wrong size is refused on apply", async () => {
    const aliases = [{ range: "10.129.0.0/16", alias: "10.201.0.0/24" }];
    await expect(shop.connect({}, [{ aliases }, {}])).rejects.toThrow("the prefix length of its range");
  });

  test.each([
    ["VXLAN", "Gateway", "Gateway", "IPv4"],
    ["VXLAN", "PeerToPeer", "PeerToPeer", "IPv4"],
    ["VXLAN", "Gateway", "PeerToPeer", "IPv6"],
    ["WireGuard", "Gateway", "Gateway", "IPv6"],
    ["WireGuard", "PeerToPeer", "Gateway", "IPv4"],
    ["WireGuard", "PeerToPeer", "PeerToPeer", "IPv4"],
  ])(
    "%s from %s to %s over %s carries a megabyte each way in both families",
    async (tunnel, first, second, underlay) => {
      await shop.connect({ tunnel, underlay }, [{ mode: first }, { mode: second }]);
      const mtu = 1500 - (tunnel === "VXLAN" ? 50 : 60) - (underlay === "IPv6" ? 20 : 0);
      await expect.poll(async () => (await shop.status())?.mtu).toBe(mtu);
      await shop.untilReady();
      // Or the packets might still go the way of the story before.
      for (const pod of pods) {
        const [own, other] = pod.member === "member-1" ? [first, second] : [second, first];
        const shape = async () => {
          // A gateway that follows a new underlay late is replaced.
          const { clusters } = await shop.status();
          const isBorder = own === "PeerToPeer" || clusters.some(({ gateway }) => gateway === pod.node);
          const text = await shop.onNode(
            pod,
            "ip -details link show skerry0 || true; ip route show table 7471 || true",
          );
          return {
            hasMtu: text.includes(`mtu ${mtu} `),
            isVxlan: text.includes("vxlan"),
            routesByNodeIfDue: /\.0\/24/.test(text) === (isBorder && other === "PeerToPeer"),
          };
        };
        await expect
          .poll(shape)
          .toEqual({ hasMtu: true, isVxlan: tunnel === "VXLAN", routesByNodeIfDue: true });
      }
      await shop.untilAllFetch();
    },
  );

  test("the example's network carries IPv4 alone", async () => {
    await fleet.hub.put(new Example(fleet, "clusterset").object("ClusterNetwork/fleet"));
    await expect.poll(async () => (await shop.status())?.mtu).toBe(1450);
    for (const pod of pods)
      await expect.poll(() => shop.onNode(pod, "ip -6 route show table all")).not.toMatch(/fd00:.*skerry0/);
    await shop.untilReady();
    await expect.poll(() => shop.get(far, nameOf(last.name))).toBe(last.name);
  });

  test("a network of IPv6 alone carries that, and has no route of IPv4", async () => {
    await shop.connect({ ipFamilies: ["IPv6"] });
    await expect.poll(async () => (await shop.status())?.mtu).toBe(1430);
    for (const pod of pods)
      await expect.poll(() => shop.onNode(pod, "ip -4 route show table all")).not.toContain("skerry0");
    await shop.untilReady();
    await expect
      .poll(() => shop.inPod(far, `timeout 5 wget -qO- ${nameOf(`${last.name}-six`)}/large | wc -c`))
      .toBe(`${MEGABYTE}`);
  });

  test("a pod is seen by its alias, in the slices and on the wire", async () => {
    await shop.connect();
    await expect.poll(async () => (await shop.status())?.mtu).toBe(1450);
    await shop.untilReady();
    const alias = (await addressOf(far)).replace("10.129.", "10.201.");
    expect(await importedEndpoints(two, serviceImport("shop", far.name))).toEqual([`member-1 ${alias}`]);
    await expect.poll(() => shop.get(far, `${nameOf(last.name)}/cgi-bin/echo`)).toContain(alias);
  });

  test("every node's own programs reach the other member's pods, and nothing else there", async () => {
    const alias = (await addressOf(last)).replace("10.129.", "10.202.");
    for (const pod of pods.slice(0, 2))
      await expect
        .poll(() => shop.onNode(pod, `busybox timeout 2 busybox wget -qO- ${alias}:8080 || true`))
        .toContain(last.name);
    const gateway = { node: await shop.gatewayOf("member-1") };
    const via = /10\.202\.0\.0\/16 (via \S+)/.exec(await shop.onNode(gateway, "ip route show table 7471"))[1];
    const detour = `ip route add 10.200.2.2 ${via} dev skerry0 onlink table 99; ip rule add ipproto tcp lookup 99 priority 99`;
    const dial = (seconds) =>
      `timeout ${seconds} bash -c ': < /dev/tcp/10.200.2.2/10250' && echo open || echo shut`;
    expect(
      await shop.onNode(
        gateway,
        `${dial(30)}; ${detour}; ${dial(2)}; ip rule del priority 99; ip route flush table 99`,
      ),
    ).toBe("open\nshut\n");
  });

  test("large transfers pass both ways where no ICMP tells of a small MTU", async () => {
    const deaf =
      "nft add table inet deaf; nft add chain inet deaf out '{ type filter hook output priority 0; }'; nft add rule inet deaf out icmp type destination-unreachable drop";
    await shop.connect({ mtu: 1300 });
    for (const pod of pods) {
      await expect.poll(() => shop.onNode(pod, "ip link show skerry0")).toContain("mtu 1300");
      await shop.onNode(pod, deaf);
    }
    const host = nameOf(last.name);
    const script = `timeout 5 wget -qO- ${host}/large | wc -c; busybox tr '\\0' x < /tmp/large > /tmp/text; timeout 5 wget -qO- --post-file=/tmp/text ${host}/cgi-bin/echo`;
    await expect.poll(() => shop.inPod(far, script)).toMatch(new RegExp(`^${MEGABYTE}\\n\\S+ ${MEGABYTE}$`));
    for (const pod of pods) await shop.onNode(pod, "nft delete table inet deaf");
    await shop.connect();
  });

  test("`network check` passes in both families, and the console shows the links", async () => {
    await shop.untilReady();
    expect(await ok(fleet.skerry("network", "check"))).toMatch(
      /member-1 +- +ok [\d.]+ ms\nmember-2 +ok [\d.]+ ms +-/,
    );
    const { pairs } = JSON.parse(await ok(fleet.skerry("network", "check", "--family=IPv6", "-ojson")));
    expect(pairs.map(({ seenAs }) => seenAs.slice(0, 9))).toEqual(["fd00:201:", "fd00:202:"]);

    const headers = { authorization: `Bearer ${fleet.lab.consoleToken}` };
    const member = await (await fetch(`${fleet.lab.consoleUrl}/api/v1/members/member-1`, { headers })).json();
    expect(member.network).toMatchObject({ name: "fleet", links: [{ member: "member-2", state: "Up" }] });
  });

  test("a node that is left out, or lacks its interface, takes no other with it", async () => {
    const excludeSelector = { matchLabels: { "kubernetes.io/hostname": far.node } };
    await shop.connect({}, [{ excludeSelector }, { nodes: [{ name: last.node, interface: "eth9" }] }]);
    await expect
      .poll(async () => (await shop.ready())?.message)
      .toContain(`node ${last.node}: it has no interface eth9`);
    await expect.poll(() => shop.onNode(far, "ip link")).not.toContain("skerry0");
    await shop.untilAllFetch([pods[0], pods[2]]);
    await shop.connect();
    await shop.untilReady();
  });
}
