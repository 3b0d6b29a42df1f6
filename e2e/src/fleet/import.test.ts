import { join } from "node:path";
import { CRDS, SUSPEND } from "@skerry/api";
import { type Manifest, stringifyJson, valueAt, withValueAt } from "@skerry/kube";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ENTRY } from "../support/entry.ts";
import { useFleet } from "../support/fleet.ts";
import { clusterPolicy, deployment, namespace, objectIn } from "../support/manifests.ts";
import { ok, run } from "../support/run.ts";

const fleet = await useFleet();
const { hub, members } = fleet;
const inputs = process.env["SKERRY_TEST_INPUTS"];

/** `skerry import … | kubectl apply -f -`. Any manifests are standard input. */
async function importAndApply(args: readonly string[], ...manifests: readonly Manifest[]) {
  const input = manifests.map((manifest) => stringifyJson(manifest)).join("\n---\n");
  const list = await ok(run(process.execPath, [ENTRY, "import", "-o", "json", ...args], input));
  await ok(hub.kubectl("apply -f -", JSON.parse(list)));
}

describe.skipIf(!inputs)("Karmada's samples", () => {
  const samples = join(inputs ?? "", "peer-policies/karmada");
  const nginx = deployment("imported", "nginx", 2);
  const guestbook = objectIn("imported")("webapp.my.domain/v1", "Guestbook", "guestbook-sample");
  const crd = objectIn(undefined)(CRDS.apiVersion, CRDS.kind, "guestbooks.webapp.my.domain");
  const apply = (file: string) => ok(hub.kubectl(["-n", "imported", "apply", "-f", join(samples, file)]));

  beforeAll(async () => {
    await hub.put(namespace("imported"));
    await importAndApply([
      "-f",
      samples,
      "-n",
      "imported",
      "--member",
      "member1=member-1",
      "member2=member-2",
    ]);
    await Promise.all([apply("guestbook/guestbooks-crd.yaml"), apply("nginx/deployment.yaml")]);
    await ok(hub.kubectl(`wait --for=condition=Established crd/${crd.metadata.name}`));
    await apply("guestbook/guestbook.yaml");
  });

  afterAll(async () => {
    await hub.delete(crd);
    await hub.delete(clusterPolicy("example-policy", []));
  });

  test("nginx is split evenly, with each member's labels and annotations", async () => {
    await fleet.until(nginx, "member-1=1:Ready member-2=1:Ready");
    const field = (...path: string[]) => fleet.inMembers(nginx, "metadata", ...path);
    expect(await field("annotations", "env")).toEqual(["skoala-stage", undefined, undefined]);
    expect(await field("labels", "env")).toEqual([undefined, "skoala-dev", undefined]);
    expect(await field("labels", "env-stat")).toEqual([undefined, "skoala-stage", undefined]);
    // Karmada's replace adds no key.
    expect(
      [...(await field("labels", "bar")), ...(await field("annotations", "emma"))].filter(Boolean),
    ).toEqual([]);
  });

  test("the guestbook and its CRD go to one member, where it is patched", async () => {
    await expect
      .poll(() => members[0].get(guestbook))
      .toMatchObject({ metadata: { annotations: { OverridePolicy: "test" } }, spec: { size: 4 } });
    expect(await fleet.inMembers(crd)).toEqual([true, false, false]);

    await hub.delete(guestbook);
    await expect.poll(() => fleet.placementOf(guestbook)).toBeUndefined();
    await hub.delete(crd);
    await expect.poll(() => fleet.inMembers(crd)).toEqual([false, false, false]);
  });
});

test("a Deployment that KubeAdmiral placed is taken over with its pods", async () => {
  const inNamespace = objectIn("takeover");
  const theirs = (kind: string, spec: object) =>
    inNamespace("core.kubeadmiral.io/v1alpha1", kind, "web", { spec });
  const marked = (manifest: Manifest, labels: object, annotations = {}): Manifest => ({
    ...manifest,
    metadata: { ...manifest.metadata, labels: { ...manifest.metadata.labels, ...labels }, annotations },
  });
  const source = marked(deployment("takeover", "web", 3), {
    "kubeadmiral.io/propagation-policy-name": "web",
    "kubeadmiral.io/override-policy-name": "web",
  });
  // Out of alphabetical order, so that sorting them would restart the pods.
  const env = [
    { name: "ZONE", value: "b" },
    { name: "HOST", value: "db.$(ZONE)" },
  ];
  const copies = [
    deployment("takeover", "web", 2),
    withValueAt(
      deployment("takeover", "web", 1),
      ["spec", "template", "spec", "containers"],
      [{ name: "app", image: "app:2", env }],
    ),
  ].map((copy) =>
    marked(copy, { "kubeadmiral.io/managed": "true" }, { "kubeadmiral.io/source-generation": "1" }),
  );

  await Promise.all(
    copies.map(async (copy, index) => {
      await ok(
        members[index].kubectl("create --field-manager=kubeadmiral -f -", namespace("takeover"), copy),
      );
      await ok(members[index].kubectl("-n takeover rollout status deployment/web"));
    }),
  );
  const running = () =>
    Promise.all(
      members.map(async (member) => {
        const pods = await member.list({ apiVersion: "v1", kind: "Pod" }, "takeover");
        const template = valueAt(await member.get(source), "spec", "template");
        return { pods: pods.map(({ metadata }) => metadata.uid), template };
      }),
    );
  const before = await running();
  expect(before.map(({ pods }) => pods.length)).toEqual([2, 1, 0]);

  await hub.put(namespace("takeover"));
  await importAndApply(
    ["--adopt", "-f", "-"],
    theirs("PropagationPolicy", {
      schedulingMode: "Divide",
      placement: [
        { cluster: "member-1", preferences: { weight: 2 } },
        { cluster: "member-2", preferences: { weight: 1 } },
      ],
    }),
    theirs("OverridePolicy", {
      overrideRules: [
        {
          targetClusters: { clusters: ["member-2"] },
          overriders: {
            image: [{ operations: [{ imageComponent: "Tag", value: "2" }] }],
            envs: [{ containerName: "app", operator: "addIfAbsent", value: env }],
          },
        },
      ],
    }),
  );
  // An object that overtook its override would be sent without it.
  await hub.put(marked(source, {}, { [SUSPEND]: "true" }));
  await expect.poll(async () => (await fleet.placementOf(source))?.spec.overrides).toHaveLength(1);
  await hub.put(source);

  await fleet.until(source, "member-1=2:Ready member-2=1:Ready");
  const owners = await fleet.inMembers(source, "metadata", "labels", "skerry.dev/hub");
  expect(owners.map(Boolean)).toEqual([true, true, false]);
  expect(await running()).toEqual(before);
});
