import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isAlive, labProcesses, readLab } from "@skerry/lab";
import { afterAll, expect, inject, test } from "vitest";
import { Fleet } from "../src/support/fleet.ts";
import { ok, run, skerry } from "../src/support/run.ts";
import { canaryStory } from "./canary.ts";
import { chartStories } from "./chart.ts";
import { composeStories } from "./compose.ts";
import { buildImages } from "./images.ts";
import { inNetworkOf } from "./network.ts";

const scratch = inject("scratch");
const dir = join(scratch, "real");
const inLab = (...args) => ok(skerry(...args, "--dir", dir));

const SYSCTLS = [
  "vm/overcommit_memory",
  "vm/panic_on_oom",
  "kernel/panic",
  "kernel/panic_on_oops",
  "net/ipv4/ip_forward",
  "net/ipv4/conf/all/route_localnet",
];
const machine = async () => ({
  links: readdirSync("/sys/class/net"),
  routes: await ok(run("ip", ["route", "show", "table", "all"])),
  firewall: await ok(run("nft", ["--stateless", "list", "ruleset"])),
  sysctls: SYSCTLS.map((name) => readFileSync(`/proc/sys/${name}`, "utf8")),
  mounts: readFileSync("/proc/self/mounts", "utf8").includes(dir),
});
const untouched = await machine();

afterAll(() => skerry("down", "--dir", dir));
const images = await buildImages(join(scratch, "images"));
await inLab("up", "--real-nodes", "--clusters=2", "--detach");
const lab = readLab(dir);
const fleet = new Fleet(lab);
const [host, edge] = fleet.members;
afterAll(() => Promise.all([fleet.hub, host, edge].map(({ kube }) => kube.close())));
const [hostAddress, edgeAddress] = lab.members.map(
  (name) => lab.network.nodes.find(({ member }) => member === name).address,
);

const hubKubeconfig = join(scratch, "hub.yaml");
const user = inNetworkOf(lab, hubKubeconfig);
const joining = (member) => ["--member-kubeconfig", lab.network.kubeconfig, "--member-context", member];

test("the lab's own fleet is Ready on real nodes, and takes images", async () => {
  expect(await ok(skerry("get", "clusters", "--kubeconfig", lab.kubeconfig))).toMatch(
    /member-1 +True[^]*member-2 +True/,
  );
  await inLab("lab", "load", ...images.everywhere);
  await inLab("lab", "load", ...images.servers, "--into=member-1");
});

canaryStory(fleet);

test("the lab's own hub lets its members go, to join the control planes below", async () => {
  await ok(skerry("uninstall", "--kubeconfig", lab.kubeconfig));
  const agents = lab.network.nodes.map(({ name }) => `${name}-agent`);
  await Promise.all(["services", "nats", "hub", ...agents].map((part) => inLab("lab", "stop", part)));
});

chartStories({ lab, inLab, host, edge, hostAddress, edgeAddress, user, hubKubeconfig, joining });
composeStories({ lab, host, edge, address: hostAddress, image: images.own, user, hubKubeconfig, joining });

test("the machine's network and settings are as they were, and a crashed lab is cleared away", async () => {
  expect(await machine()).toEqual(untouched);
  const records = readdirSync(join(dir, "run")).filter((file) => file.endsWith(".cgroups"));
  const groups = records.flatMap((file) => JSON.parse(readFileSync(join(dir, "run", file), "utf8")));
  expect(groups.filter(existsSync).length).toBeGreaterThanOrEqual(4);

  const processes = labProcesses(dir);
  for (const { pid } of processes) process.kill(pid, "SIGKILL");
  await inLab("down");
  expect([processes.filter(isAlive), groups.filter(existsSync), await machine()]).toEqual([
    [],
    [],
    untouched,
  ]);
});
