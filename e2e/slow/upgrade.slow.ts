/** Upgrades a lab from the commit in SKERRY_TEST_UPGRADE_FROM, which is built from its own lock file, to the working tree. */
import { join } from "node:path";
import { placements, rolloutRuns } from "@skerry/api";
import { valueAt } from "@skerry/kube";
import { readLab } from "@skerry/lab";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../src/support/eventually.ts";
import { Example } from "../src/support/example.ts";
import { Fleet } from "../src/support/fleet.ts";
import { Release } from "../src/support/release.ts";
import { ok } from "../src/support/run.ts";
import { CHECKOUT, labFolder, run, scratchFolder, SKERRY } from "./command.ts";

const from = process.env["SKERRY_TEST_UPGRADE_FROM"];

/** The earlier release's own, as its users would have applied them. */
const EXAMPLES = ["hello", "overrides", "dependencies", "jobs", "clusterset/app.yaml", "rollout"];

const IN_MEMBERS = [
  ["v1", "Pod"],
  ["v1", "Service"],
  ["v1", "ConfigMap"],
  ["v1", "Secret"],
  ["apps/v1", "Deployment"],
  ["batch/v1", "Job"],
  ["networking.k8s.io/v1", "Ingress"],
  ["multicluster.x-k8s.io/v1beta1", "ServiceImport"],
];

/** What must be the same afterwards. An object that was made again has another UID, and one that was edited another generation. */
async function standingOf({ hub, members }: Fleet) {
  const lists = members.flatMap((member) =>
    IN_MEMBERS.map(async ([apiVersion, kind]) =>
      (await member.list({ apiVersion, kind }))
        .filter(({ metadata }) => !/^(kube-|skerry-system$|round-trip$)/.test(metadata.namespace))
        .map(({ metadata: { namespace, name, uid, generation }, spec, data }) => [
          `${member.context} ${kind} ${namespace}/${name}`,
          { uid, generation, spec, data },
        ]),
    ),
  );
  const decisions = [...(await hub.list(placements)), ...(await hub.list(rolloutRuns))]
    .filter(({ metadata }) => metadata.namespace !== "round-trip")
    .map(({ kind, metadata: { namespace, name, uid }, spec, status }) => [
      `hub ${kind} ${namespace}/${name}`,
      { uid, clusters: spec.clusters, state: status?.summary ?? status?.phase },
    ]);
  return Object.fromEntries([...(await Promise.all(lists)).flat(), ...decisions]);
}

test.skipIf(!from)(
  "an upgrade changes no workload, and a paused release goes on from where it was",
  async () => {
    const [earlier, dir] = [scratchFolder(), labFolder()];
    const commit = (await run(["git", "-C", CHECKOUT, "rev-parse", "--verify", `${from}^{commit}`])).trim();
    await run(["git", "clone", "--quiet", "--no-checkout", CHECKOUT, earlier]);
    await run(["git", "-C", earlier, "checkout", "--quiet", commit]);
    const released = [process.execPath, join(earlier, "scripts/skerry.mjs")];
    const up = ["up", "--detach", "--pull=1", "--dir", dir];
    await run([...released, ...up]);

    const fleet = new Fleet(readLab(dir));
    onTestFinished(() => Promise.all([fleet.hub, ...fleet.members].map(({ kube }) => kube.close())));
    await ok(
      fleet.hub.kubectl(["apply", ...EXAMPLES.map((name) => `-f=${join(earlier, "examples", name)}`)]),
    );
    const web = new Release(fleet, new Example(fleet, "rollout").object("Deployment/web"));
    await web.untilReleased({ status: "True" });
    await fleet.until(web.workload, "member-1=2:Ready member-2=2:Ready member-3=2:Ready");
    await web.setImage("nginx:1.28");
    await web.untilPausedAt(2);
    await web.untilPods("1 nginx:1.27, 1 nginx:1.28", "2 nginx:1.27", "2 nginx:1.27");
    const unsettled = async () =>
      (await fleet.hub.list(placements))
        .map((placement) => valueAt(placement, "status", "summary"))
        .filter((summary) => !/^(\S+:(Ready|Applied|Complete|Staged) ?)+$/.test(summary));
    await eventually(unsettled, []);
    await fleet.settle();
    const before = await standingOf(fleet);
    expect(Object.keys(before).filter((name) => name.includes(" Pod ")).length).toBeGreaterThan(15);

    await run([...released, "down", "--dir", dir]);
    await run([...SKERRY, ...up]);
    await fleet.settle();

    await expect.poll(() => standingOf(fleet), { interval: 2000 }).toEqual(before);
    await ok(fleet.skerry("doctor"));
    await web.steer("resume");
    await web.until({ phase: "Succeeded" });
    await web.untilPods("2 nginx:1.28", "2 nginx:1.28", "2 nginx:1.28");
    expect(await web.runs()).toHaveLength(1);
  },
);
