/** The control plane's chart in the lab's first member, from its install to its removal. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { API_VERSION, readSecret, SERVICES } from "@skerry/api";
import { findProgram } from "@skerry/lab";
import { beforeEach, describe, expect, test } from "vitest";
import { ROOT } from "../src/support/entry.ts";
import { namespace, objectIn, policy, weighted } from "../src/support/manifests.ts";
import { ok, refused, run } from "../src/support/run.ts";
import { signal } from "../src/support/site.ts";
import { WEB_IMAGE } from "./images.ts";

const helmProgram = await findProgram("helm", { signal });
const POD = { apiVersion: "v1", kind: "Pod" };
const LAST_LINES = "--all-containers --ignore-errors --prefix --tail=40";

const inShop = objectIn("shop");
const labels = { app: "web" };
const serve = 'hostname > /tmp/index.html; echo "serving $(hostname)"; exec httpd -f -p 8080 -h /tmp';
const web = inShop("apps/v1", "Deployment", "web", {
  spec: {
    replicas: 4,
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        terminationGracePeriodSeconds: 1,
        containers: [{ name: "web", image: WEB_IMAGE, command: ["sh", "-c", serve] }],
      },
    },
  },
});
const service = inShop("v1", "Service", "web", {
  spec: { type: "NodePort", selector: labels, ports: [{ port: 8080 }] },
});

export function chartStories(setting) {
  const { lab, inLab, host, edge, hostAddress, edgeAddress, user, hubKubeconfig, joining } = setting;
  const helm = (site, ...args) =>
    ok(run(helmProgram, [...args, `--kubeconfig=${lab.kubeconfig}`, `--kube-context=${site.context}`]));
  const exposed = (name, nodePort, scheme = "https") =>
    `--set=${name}.url=${scheme}://${hostAddress}:${nodePort},${name}.service.type=NodePort,${name}.service.nodePort=${nodePort}`;
  const VALUES = [
    exposed("hub", 30_443),
    exposed("console", 30_444),
    exposed("nats", 30_422, "tls"),
    "--set=nats.replicas=3",
  ];
  const INSTALL = ["upgrade", "--install", "skerry", join(ROOT, "infra/charts/skerry"), "--namespace=plane"];
  const release = (...more) => helm(host, ...INSTALL, "--wait", "--timeout=5m", ...VALUES, ...more);

  const webPods = async () =>
    (await Promise.all([host, edge].map((site) => site.list(POD, "shop")))).map((pods) =>
      pods.map(({ metadata, status }) => `${metadata.name} ${status.containerStatuses?.[0].restartCount}`),
    );
  /** Helm and kubectl say only that a wait ran out, and the lab is gone by the time that someone asks why. */
  async function printState() {
    console.error((await user.kubectl("get clusters -o wide --request-timeout=5s")).output);
    for (const [site, where] of [
      [host, "plane"],
      [edge, "skerry-system"],
    ]) {
      console.error((await site.kubectl(`-n ${where} get pods`)).output);
      for (const { metadata } of await site.list(POD, where))
        console.error((await site.kubectl(`-n ${where} logs ${metadata.name} ${LAST_LINES}`)).output);
    }
  }
  async function expectAnswers() {
    for (const [index, site] of [host, edge].entries()) {
      const address = [hostAddress, edgeAddress][index];
      const url = `http://${address}:${(await site.get(service)).spec.ports[0].nodePort}`;
      const unheard = new Set((await site.list(POD, "shop")).map(({ metadata }) => `${metadata.name}\n`));
      expect(unheard.size).toBe(2);
      await expect
        .poll(async () => (unheard.delete(await user.fetch(url)), unheard.size), { interval: 10 })
        .toBe(0);
    }
  }
  async function expectEdits(seconds) {
    await expect
      .poll(
        async () =>
          (await user.kubectl(`-n shop patch deployment/web -p {"spec":{"minReadySeconds":${seconds}}}`))
            .status,
      )
      .toBe(0);
    for (const site of [host, edge])
      await expect.poll(async () => (await site.get(web)).spec.minReadySeconds).toBe(seconds);
  }

  describe("the chart", () => {
    beforeEach(({ onTestFailed }) => onTestFailed(printState));

    test("brings up every service as a restricted pod, and none of Skerry's has to restart", async () => {
      // Its three nodes of NATS run the build that the lab finds.
      expect(
        await ok(run(await findProgram("nats-server", { signal }), ["--version"])),
        "A cluster needs NATS 2.10.16 or later. Put one on PATH, as .ci/unpack-nats gives it",
      ).not.toMatch(/v2\.(9\.\d+|10\.(\d|1[0-5]))\b/);
      const restricted = namespace("plane");
      restricted.metadata.labels = { "pod-security.kubernetes.io/enforce": "restricted" };
      await host.put(restricted);
      await release();

      const containers = (await host.list(POD, "plane")).flatMap(({ status }) => [
        ...status.containerStatuses,
        ...(status.initContainerStatuses ?? []),
      ]);
      const own = containers.filter(({ name }) => [...SERVICES, "gatekeeper"].includes(name));
      expect(own.map(({ restartCount }) => restartCount)).toEqual(Array(SERVICES.length + 3).fill(0));
      const admin = await host.get({
        apiVersion: "v1",
        kind: "Secret",
        namespace: "plane",
        name: "skerry-admin-kubeconfig",
      });
      writeFileSync(hubKubeconfig, readSecret(admin).kubeconfig);
    });

    test("one member joins by push and one by pull, and a workload answers from real pods in both", async () => {
      await ok(user.skerry("join", "pushed", ...joining("member-1")));
      await ok(user.skerry("join", "pulling", "--pull", ...joining("member-2")));
      await ok(user.kubectl("wait --for=condition=Ready clusters --all --timeout=3m"));
      await ok(
        user.kubectl(
          "apply -f -",
          namespace("shop"),
          policy("shop", weighted({ pushed: 1, pulling: 1 })),
          web,
          service,
        ),
      );
      await ok(user.kubectl("-n shop rollout status deployment/web --timeout=3m"));
      await expectAnswers();
      await expect
        .poll(async () => (await user.skerry("doctor")).stdout)
        .toContain("0 failures, 0 warnings.");
      expect(await ok(user.skerry("events", "--no-follow", "--member=pulling"))).toContain("object.applied");
    });

    test.each(["pushed", "pulling"])("logs and exec reach a pod in the member %s", async (member) => {
      const there = ["deployment/web", "-n", "shop", "--member", member];
      // A join by pull reloads NATS, and a session may find that it was broken some 20 s later.
      await expect.poll(() => ok(user.skerry("logs", ...there))).toContain("serving web-");
      const script =
        "head() { /bin/busybox head $@; }; /bin/busybox yes | head -c 3000000; hostname >&2; exit 7";
      const exec = () => user.skerry("exec", ...there, "--", "sh", "-c", script);
      let ran;
      await expect
        .poll(async () => (ran = await exec()).output)
        .not.toMatch(/the watcher (has not listed|is not running)|no connection to NATS/);
      expect([ran.status, ran.stdout.length, ran.output.slice(ran.stdout.length)]).toEqual([
        7,
        3_000_000,
        expect.stringMatching(/^web-\S+$/m),
      ]);
    });

    test("an upgrade of every service, and the loss of a node of NATS, restart no workload", async () => {
      const before = await webPods();
      const watchers = async () =>
        (await host.list(POD, "plane"))
          .map(({ metadata }) => metadata.name)
          .filter((name) => name.includes("watcher"));
      const [old] = await watchers();
      await release(
        "--set=serviceDefaults.env[0].name=GENERATION,serviceDefaults.env[0].value=two,services.scheduler.replicas=2",
      );
      await expect.poll(watchers).not.toContain(old);
      await expectEdits(1);
      await ok(host.kubectl("-n plane delete pod skerry-nats-0 --wait=false"));
      await expectEdits(2);
      expect(await webPods()).toEqual(before);
    });

    test("the member's chart takes the agent over", async () => {
      await ok(edge.kubectl("-n skerry-system delete deployment/skerry-agent"));
      await helm(
        edge,
        "install",
        "agent",
        join(ROOT, "infra/charts/skerry-member"),
        "--namespace=skerry-system",
        "--wait",
      );
      expect(await ok(user.skerry("join", "pulling", "--rotate", ...joining("member-2")))).toContain(
        "is left as it is",
      );
      await expectEdits(3);
    });

    test("the member's chart connects both members' pods, and an agent can enrol no other node", async () => {
      const agents = (site, ...more) =>
        helm(
          site,
          "upgrade",
          "--install",
          "agent",
          join(ROOT, "infra/charts/skerry-member"),
          "--namespace=skerry-system",
          "--wait",
          "--set=nodeAgent.enabled=true",
          ...more,
        );
      await Promise.all([agents(host, "--set=agent.enabled=false"), agents(edge)]);
      await ok(
        user.kubectl(
          "apply -f -",
          objectIn(undefined)(API_VERSION, "ClusterNetwork", "fleet", { spec: { tunnel: "WireGuard" } }),
        ),
      );
      await ok(user.kubectl("wait --for=condition=Ready clusternetwork/fleet --timeout=3m"));
      expect(await ok(user.skerry("network", "check"))).toMatch(/pulling +- +ok[^]*pushed +ok/);

      const as = ["--as=system:serviceaccount:skerry-system:skerry-node-agent", "--namespace=skerry-system"];
      expect(await refused(edge.kubectl([...as, "delete", "lease", "member-2-node-1"]))).toContain(
        "only the Lease of its own node",
      );
      await ok(user.kubectl("delete clusternetwork/fleet"));
      for (const { name } of lab.network.nodes)
        await expect
          .poll(() => inLab("lab", "exec", `--node=${name}`, "ip", "link"))
          .not.toContain("skerry0");
      await helm(host, "uninstall", "agent", "--namespace=skerry-system");
    });

    test("uninstall leaves the workloads running, and no finalizer", async () => {
      const before = await webPods();
      await ok(user.skerry("uninstall"));
      expect(await ok(user.kubectl("get crd,deployments,services -A -o yaml"))).not.toMatch(
        /finalizers|skerry\.dev/,
      );
      await helm(host, "uninstall", "skerry", "--namespace=plane");
      await expect(release("--set=hub.etcd.replicas=3")).rejects.toThrow("hub.etcd.replicas must stay 1");
      await helm(edge, "uninstall", "agent", "--namespace=skerry-system");
      await ok(edge.kubectl("-n skerry-system delete secret/bus secret/membership"));
      await expectAnswers();
      expect(await webPods()).toEqual(before);
    });
  });
}
