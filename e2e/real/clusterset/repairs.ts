import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connect, nkeyAuthenticator } from "@nats-io/transport-node";
import { nodeSubjectsOf, parseServer } from "@skerry/bus";
import { expect, test } from "vitest";
import { ok } from "../../src/support/run.ts";
import { network } from "./shop.ts";

const BACKENDS = ["iptables-nft", "iptables-legacy", "ip6tables-nft", "ip6tables-legacy"];
const EVERYTHING = `ip link; ip -4 rule; ip -6 rule; ip -4 route show table all; ip -6 route show table all; nft list tables; ${BACKENDS.map((one) => `${one} -S`).join("; ")}`;

/** Takes away what the story of the firewall has left, which also keeps one member's nodes apart. */
export async function openFirewalls(shop) {
  for (const pod of shop.pods)
    await shop.onNode(pod, BACKENDS.map((one) => `${one} -P FORWARD ACCEPT`).join("; "));
}

export function repairStories(shop) {
  const { fleet, pods } = shop;

  test("a node's credential reaches its own two subjects, and no others", async () => {
    const [{ node, member }, other] = pods;
    const seed = readFileSync(join(fleet.lab.dir, "data", node, "agent", node, "bus.seed"));
    const nats = await connect({
      servers: parseServer(fleet.lab.natsUrl).address,
      authenticator: nkeyAuthenticator(seed),
    });
    const { reports, orders } = nodeSubjectsOf(member, other.node);
    const refusals = [];
    const listening = (async () => {
      for await (const { type, error } of nats.status())
        if (type === "error") refusals.push(`${error.operation} ${error.subject}`);
    })();
    const [sent, read] = [
      [reports, "skerry.member.member-1.from.x", "$JS.API.STREAM.NAMES"],
      [orders, ">"],
    ];
    for (const subject of sent) nats.publish(subject);
    for (const subject of read) nats.subscribe(subject, { callback() {} });
    await expect
      .poll(() => refusals)
      .toEqual([...sent.map((one) => `publish ${one}`), ...read.map((one) => `subscription ${one}`)]);
    await Promise.all([nats.close(), listening]);
  });

  test("a firewall that drops what is forwarded lets the tunnels through, in either backend", async () => {
    for (const [index, pod] of pods.entries()) {
      const backends = BACKENDS.filter((_, which) => which % 2 === index % 2);
      await shop.onNode(
        pod,
        backends
          .map((one) => `${one} -A FORWARD -i cni0 -o cni0 -j ACCEPT; ${one} -P FORWARD DROP`)
          .join("; "),
      );
    }
    await shop.untilAllFetch();
    expect(await shop.onNode(pods[1], "iptables-legacy -S FORWARD; iptables-nft -S FORWARD")).toMatch(
      /cni0[^]*skerry0[^]*FORWARD ACCEPT\n$/,
    );
  });

  test("an agent repairs what somebody has changed, and the others write nothing meanwhile", async () => {
    // A gateway in that state would be replaced, which changes the others' plans.
    const gateway = await shop.gatewayOf("member-1");
    const victim = pods.find(({ node }) => node !== gateway);
    const others = pods.filter((pod) => pod !== victim);
    const before = others.map((pod) => shop.writesOn(pod));
    const state = () =>
      shop.onNode(
        victim,
        "(ip -4 rule; ip -6 rule; ip -4 route show table all | grep 'table 747'; ip neighbour show dev skerry0; bridge fdb show dev skerry0; nft list table inet skerry; cat /proc/sys/net/ipv4/conf/skerry0/rp_filter /sys/class/net/skerry0/mtu) 2>&1 | sort",
      );
    const sound = await state();
    expect(sound).toMatch(/table 7471[^]*table inet skerry/);
    for (const damage of [
      "ip route flush table 7471; ip rule delete priority 151; ip route add 10.77.0.0/16 dev eth0 table 7472; nft flush chain inet skerry depart",
      "ip neighbour flush dev skerry0 nud permanent; nft delete table inet skerry; echo 1 > /proc/sys/net/ipv4/conf/skerry0/rp_filter; ip link set skerry0 mtu 1400",
    ]) {
      await shop.onNode(victim, damage);
      await expect.poll(state).toBe(sound);
    }
    await shop.untilAllFetch();
    expect(others.map((pod) => shop.writesOn(pod))).toEqual(before);
  });

  test("without the bus, packets pass, and a killed agent restores a lost device from its disk", async () => {
    await fleet.stop("nats", "--kill");
    await fleet.stop(`${pods[0].node}-agent`, "--kill");
    await shop.untilAllFetch();
    await shop.onNode(pods[0], "ip link delete skerry0");
    await fleet.start(`${pods[0].node}-agent`);
    await shop.untilAllFetch();
  });

  test("a wiped bus and restarted services change no node", async () => {
    const gateway = await shop.gatewayOf("member-2");
    const { node } = pods.find((pod) => pod.member === "member-2" && pod.node !== gateway);
    const before = pods.map((pod) => shop.writesOn(pod));
    await fleet.stop("services", "--kill");
    await fleet.start("nats", "--wipe");
    await fleet.start("services");
    // Only a planner that has heard every agent again reports this one's silence.
    await fleet.stop(`${node}-agent`);
    await expect
      .poll(async () => (await shop.status()).clusters.map(({ readyNodes }) => readyNodes))
      .toEqual([2, 1]);
    await fleet.start(`${node}-agent`);
    await shop.untilReady();
    expect(pods.map((pod) => shop.writesOn(pod))).toEqual(before);
  });

  test("when a gateway dies another node takes over, and no route leads to the old one", async () => {
    const previous = await shop.gatewayOf("member-1");
    const routesOf = async (pod) =>
      (await shop.onNode(pod, "ip route show table 7471")).match(/^10\.201\.0\.0\/16 .*/gm);
    const farGateway = await shop.gatewayOf("member-2");
    const far = pods.find(({ node }) => node === farGateway);
    const before = await routesOf(far);

    await fleet.stop(previous, "--kill");
    await shop.untilAllFetch(pods.filter(({ node }) => node !== previous));
    expect(await routesOf(far)).toEqual([expect.not.stringContaining(before[0])]);
    await expect
      .poll(() => fleet.eventsAbout(network({}), "network.elected"))
      .toContainEqual(expect.objectContaining({ cluster: "member-1", previous }));
    await fleet.start(previous);
    await shop.untilReady();
    expect(await shop.gatewayOf("member-1")).not.toBe(previous);
  });
}

/** It takes the network apart, and so comes last. */
export function partingStory(shop) {
  const { fleet, pods } = shop;

  test("a member that is unjoined, and one whose network is deleted, keep nothing of it", async () => {
    // Only as words of their own: random addresses and names of namespaces can have these digits too.
    const traces = /skerry| 747[12]\b/;
    const isClean = (pod) => expect.poll(() => shop.onNode(pod, EVERYTHING)).not.toMatch(traces);
    await ok(fleet.skerry("unjoin", "member-2"));
    for (const pod of pods.slice(2)) await isClean(pod);
    await expect.poll(() => shop.onNode(pods[1], "ip route show table 7471")).not.toContain("10.202.");
    await fleet.hub.delete(network({}));
    for (const pod of pods.slice(0, 2)) await isClean(pod);
  });
}
