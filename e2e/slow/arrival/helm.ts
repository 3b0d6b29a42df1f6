import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "@skerry/lab";
import { beforeAll, expect, inject, test } from "vitest";
import { configMap, deployment, objectIn } from "../../src/support/manifests.ts";
import { ok, refused, run } from "../../src/support/run.ts";

const example = join(import.meta.dirname, "../../../examples/helm");
const chart = join(example, "chart");
const inShop = objectIn("shop");
const [web, settings] = [deployment("shop", "web", 3), configMap("shop", "web")];
const store = inShop("apps/v1", "StatefulSet", "store");
const banner = inShop("shop.example.test/v1", "Banner", "shop");
const migration = inShop("batch/v1", "Job", "migrate");
const role = objectIn(undefined)("rbac.authorization.k8s.io/v1", "ClusterRole", "shop");

export function helm(fleet) {
  const { hub, members } = fleet;
  const two = (manifest, read) =>
    Promise.all(members.slice(0, 2).map(async (member) => read(await member.get(manifest))));
  const running = (manifest) =>
    two(
      manifest,
      ({ spec, status }) =>
        `${status.updatedReplicas}/${status.readyReplicas} ${spec.template.spec.containers[0].image}`,
    );
  const greetings = async () => [
    ...(await two(settings, ({ data }) => data.GREETING)),
    ...(await two(banner, ({ spec }) => spec.text)),
  ];
  const migrations = async () =>
    (await fleet.eventsAbout(migration, "object.applied")).map(({ cluster }) => cluster);

  let program;
  const release = (...args) => {
    const home = join(inject("scratch"), "helm");
    const own = [
      "--repository-cache",
      home,
      "--repository-config",
      join(home, "repositories"),
      "--registry-config",
      join(home, "registry"),
    ];
    return run(program, [
      ...args,
      "-n",
      "shop",
      "--wait",
      "--kubeconfig",
      hub.kubeconfig,
      "--kube-context",
      "hub",
      ...own,
    ]);
  };
  beforeAll(async () => {
    program = await findProgram("helm");
    await ok(hub.kubectl(["apply", "-f", join(example, "policies.yaml")]));
  });

  test("install --wait returns when the hook has run once and the members are ready", async () => {
    await ok(release("install", "shop", chart));

    for (const workload of [web, store])
      expect(await running(workload)).toEqual(["2/2 nginx:1.27", "1/1 nginx:1.27"]);
    expect(await migrations()).toEqual(["member-1"]);
    await expect.poll(greetings).toEqual(Array(4).fill("hello"));
    for (const resource of ["banners", "nodes"])
      await ok(
        members[1].kubectl(`auth can-i list ${resource} -n shop --as=system:serviceaccount:shop:shop`),
      );
  });

  test("plan shows only what an upgrade would change", async () => {
    const file = join(inject("scratch"), "shop.yaml");
    writeFileSync(file, await ok(release("template", "shop", chart, "--no-hooks", "--set", "greeting=hej")));
    const { changes } = JSON.parse(await ok(fleet.skerry("plan", "-n", "shop", "-f", file, "-o", "json")));
    expect(changes.map(({ resource }) => resource.kind)).toEqual([
      "ConfigMap",
      "ConfigMap",
      "Banner",
      "Banner",
    ]);
  });

  test("upgrade runs the hook again", async () => {
    await ok(
      release("upgrade", "shop", chart, "--set-string", "tag=1.28,greeting=hej", "--set", "replicas=6"),
    );

    for (const workload of [web, store])
      expect(await running(workload)).toEqual(["4/4 nginx:1.28", "2/2 nginx:1.28"]);
    expect(await migrations()).toEqual(["member-1", "member-1"]);
    await expect.poll(greetings).toEqual(Array(4).fill("hej"));
  });

  test("rollback brings the first release back", async () => {
    await ok(release("rollback", "shop", "1"));

    for (const workload of [web, store])
      expect(await running(workload)).toEqual(["2/2 nginx:1.27", "1/1 nginx:1.27"]);
    await expect.poll(greetings).toEqual(Array(4).fill("hello"));
  });

  test("an upgrade whose pods never start fails", async () => {
    const flags = ["--set", "tag=broken", "--no-hooks", "--timeout", "5s"];
    expect(await refused(release("upgrade", "shop", chart, ...flags))).toContain("not ready");
  });

  test("uninstall leaves what Helm leaves on one cluster: the CRD and the claims", async () => {
    await ok(release("uninstall", "shop"));

    for (const manifest of [web, store, settings, role, migration])
      await expect.poll(() => fleet.inMembers(manifest)).toEqual([false, false, false]);
    await expect.poll(() => two(banner, Boolean)).toEqual([false, false]);
    expect(await members[0].list({ apiVersion: "v1", kind: "PersistentVolumeClaim" }, "shop")).toHaveLength(
      4,
    );
    expect(await members[0].list({ apiVersion: "v1", kind: "Secret" }, "shop")).toEqual([]);
  });
}
