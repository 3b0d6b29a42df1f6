import { clusterPlacements, clusterRef, placements } from "@skerry/api";
import { describe, expect, test } from "vitest";
import { useFleet } from "../support/fleet.ts";
import {
  clusterPolicy,
  configMap,
  customKind,
  deployment,
  namespace,
  only,
  policy,
  refusalOf,
} from "../support/manifests.ts";
import { ok, refused } from "../support/run.ts";

const fleet = await useFleet();
const { hub, members } = fleet;
const EVERYWHERE = "member-1:Applied member-2:Applied member-3:Applied";

test.each([
  [{ mode: "Halve" }, 'spec.mode: Unsupported value: "Halve"'],
  [{ clusters: [{ name: "a", weight: -1 }] }, "spec.clusters[0].weight: Invalid value: -1"],
  [
    { clusters: [{ name: "a", minReplicas: 3, maxReplicas: 2 }] },
    /clusters\[0\].minReplicas.*must not be above maxReplicas/,
  ],
  [only("a", "a"), "spec.clusters[1]: Duplicate value"],
  [{ clusters: [] }, "spec.clusters: Invalid value"],
  [{ clusterSelector: { matchExpressions: [{ key: "a", operator: "In" }] } }, "In and NotIn need values"],
  [{ resourceSelectors: [{ kind: "deployment" }] }, "spec.resourceSelectors[0].kind"],
  [{ resourceSelectors: [{ namespace: "other" }] }, 'unknown field "spec.resourceSelectors[0].namespace"'],
])("kubectl refuses the policy %j, with the field and the reason", async (spec, message) => {
  expect(await refused(hub.kubectl("apply -f -", policy("default", spec)))).toMatch(message);
});

describe("override policies", () => {
  const submit = (kind, ...rules) =>
    hub.kubectl("create --dry-run=server -o json -f -", {
      apiVersion: "skerry.dev/v1alpha1",
      kind,
      metadata: { name: "regional" },
      spec: { resourceSelectors: [{ kind: "Deployment" }], rules },
    });

  test.each(["OverridePolicy", "ClusterOverridePolicy"])(
    "the hub keeps values of any type in an %s",
    async (kind) => {
      const rule = {
        clusters: ["member-2"],
        image: { registry: "[::1]:5000/cache", tag: "${cluster.labels.release}", digest: "" },
        env: { set: { A: "${cluster.name}" }, valueFrom: { B: { secretKeyRef: { name: "b", key: "b" } } } },
        jsonPatch: [
          ...[5, "", false, null, [1], { a: { b: null } }].map((value) => ({ op: "add", path: "/a", value })),
          { op: "move", from: "/a", path: "/b~1c" },
        ],
        fieldPatch: [{ path: "/data/a.yaml", patch: [{ op: "remove", path: "/a" }] }],
      };
      expect(JSON.parse(await ok(submit(kind, rule))).spec.rules).toEqual([rule]);
    },
  );

  test.each([
    [{ image: { registry: "https://mirror.test" } }, /image.registry.*must be a host with a dot or a port/],
    [{ jsonPatch: [{ op: "remove", path: "spec" }] }, /jsonPatch\[0\].path.*must be a JSON pointer/],
    [{ jsonPatch: [{ op: "copy", path: "/a" }] }, /jsonPatch\[0\].from.*move and copy need from/],
    [{ jsonPatch: [{ op: "add", path: "/a" }] }, "spec.rules[0].jsonPatch[0].value: Required value"],
    [{ env: { set: { PORT: 80 } } }, /env.set.PORT.*must be of type string/],
    [{ cluster: ["member-1"] }, 'unknown field "spec.rules[0].cluster"'],
  ])("kubectl refuses the rule %j, with the field and the reason", async (rule, message) => {
    expect(await refused(submit("OverridePolicy", rule))).toMatch(message);
  });
});

describe("policies", () => {
  const web = deployment("policies", "web", 9);

  test("a namespace arrives with no policy, and its objects do not", async () => {
    await hub.put(namespace("policies"), web);
    await fleet.until(namespace("policies"), EVERYWHERE);
    expect(await fleet.inMembers(web)).toEqual([false, false, false]);
  });

  test("a cluster-scoped policy duplicates it on the members that its selector picks", async () => {
    await hub.patch(clusterRef("member-1"), { metadata: { labels: { region: "eu" } } });
    await hub.put(
      clusterPolicy("eu", [{ namespace: "policies" }], {
        clusterSelector: { matchLabels: { region: "eu" } },
      }),
    );
    await fleet.until(web, "member-1=9:Ready");

    await hub.patch(clusterRef("member-3"), { metadata: { labels: { region: "eu" } } });
    await fleet.until(web, "member-1=9:Ready member-3=9:Ready");
    await expect
      .poll(async () => (await hub.get(web)).status)
      .toMatchObject({ replicas: 18, availableReplicas: 18 });
  });

  test("a higher priority takes over, and divides by weights and bounds", async () => {
    const clusters = [
      { name: "member-1", weight: 2 },
      { name: "member-2", weight: 0, minReplicas: 2 },
      { name: "member-3", weight: 5, maxReplicas: 3 },
    ];
    await hub.put(policy("policies", { priority: 1, mode: "Divide", clusters }));
    await fleet.until(web, "member-1=4:Ready member-2=2:Ready member-3=3:Ready");
    expect(await fleet.inMembers(web, "spec", "replicas")).toEqual([4, 2, 3]);
  });

  test("the label wins over both, and the copies that it moves are deleted", async () => {
    await hub.put(policy("policies", { resourceSelectors: undefined, ...only("member-2") }, "pinned"));
    await hub.patch(web, { metadata: { labels: { "skerry.dev/propagation-policy": "pinned" } } });
    await fleet.until(web, "member-2=9:Ready");
    expect(await fleet.inMembers(web)).toEqual([false, true, false]);
  });

  test("`skerry get` shows it, for people and for programs", async () => {
    expect(await ok(fleet.skerry("get"))).toMatch(
      /member-3 +True[^]*policies +web-deployment +pinned +True +True +member-2=9:Ready/,
    );
    const json = await ok(fleet.skerry("get", "placement/web-deployment", "-n", "policies", "-o", "json"));
    expect(JSON.parse(json).spec.clusters).toEqual([{ name: "member-2", replicas: 9 }]);
    expect(await ok(fleet.skerry("get", "clusters", "-l", "region=eu", "-o", "yaml"))).toContain(
      'status: "True"',
    );
    expect(await refused(fleet.skerry("get", "placements", "typo"))).toContain(
      "there is no Placement default/typo",
    );
    expect(await refused(fleet.skerry("get", "typos"))).toContain("no kind named typos");
  });
});

describe("kinds", () => {
  const inKinds = (apiVersion, kind, name, content) => ({
    apiVersion,
    kind,
    metadata: { namespace: "kinds", name },
    ...content,
  });

  test("a new CRD and its objects arrive, 64-bit integers and all", async () => {
    const crd = customKind("example.test", "Deployment");
    const spec = { big: { $int64: "9223372036854775807" }, text: "żółw \u0085\u007f 🐢", on: "yes" };
    const custom = inKinds("example.test/v1", "Deployment", "twin", { spec });
    await hub.put(
      namespace("kinds"),
      policy("kinds"),
      clusterPolicy("crd", [{ name: crd.metadata.name }]),
      crd,
    );
    await expect.poll(() => hub.put(custom)).toBeUndefined();

    await fleet.until(custom, EVERYWHERE);
    expect(await fleet.inMembers(custom, "spec")).toEqual([spec, spec, spec]);
  });

  test("an object of the same name and kind in another group gets a Placement of its own", async () => {
    await hub.put(deployment("kinds", "twin", 1));
    await expect
      .poll(async () =>
        (await hub.list(placements, "kinds")).map(({ metadata, spec }) => [
          metadata.name,
          spec.resource.apiVersion,
        ]),
      )
      .toEqual([
        ["twin-deployment", "example.test/v1"],
        [expect.stringMatching(/^twin-deployment-[0-9a-f]{10}$/), "apps/v1"],
      ]);
  });

  test("awkward names and an object above the broker's limit arrive", async () => {
    const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole" };
    const role = { ...rbac, metadata: { name: "system:x*>y z" }, rules: [] };
    const large = inKinds("v1", "ConfigMap", "l".repeat(253), {
      binaryData: { blob: Buffer.alloc(2 ** 20 - 8, "<\u00ff").toString("base64") },
    });
    await hub.put(clusterPolicy("role", [{ ...rbac, name: role.metadata.name }]), role, large);

    await Promise.all([fleet.until(role, EVERYWHERE), fleet.until(large, EVERYWHERE)]);
    expect((await members[0].get(large)).binaryData.blob === large.binaryData.blob).toBe(true);
  });

  test("each member allocates a Service's address and a Job's selector, and a chosen node port is kept", async () => {
    const ports = [
      { name: "a", port: 80, nodePort: 30080 },
      { name: "b", port: 81 },
    ];
    const service = inKinds("v1", "Service", "ports", { spec: { type: "NodePort", ports } });
    const template = { spec: { restartPolicy: "Never", containers: [{ name: "a", image: "a:1" }] } };
    const job = inKinds("batch/v1", "Job", "once", { spec: { template } });
    await hub.put(service, job);
    await fleet.until(service, EVERYWHERE);

    const { metadata, spec } = await members[0].get(service);
    const sent = JSON.stringify(metadata.managedFields.find(({ manager }) => manager === "skerry").fieldsV1);
    expect([spec.ports[0].nodePort, sent.match(/nodePort|clusterIP/g)]).toEqual([30080, ["nodePort"]]);
    await expect.poll(() => fleet.inMembers(job, "status", "succeeded")).toEqual([1, 1, 1]);
  });

  test("a policy for everything takes nothing that the hub made for itself", async () => {
    const placed = async () =>
      [...(await hub.list(clusterPlacements)), ...(await hub.list(placements))]
        .filter(({ metadata }) => metadata.namespace !== "round-trip")
        .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    const release = inKinds("v1", "Secret", "sh.helm.release.v1.x.v1", { type: "helm.sh/release.v1" });
    const lease = inKinds("coordination.k8s.io/v1", "Lease", "leader", {});
    const everything = clusterPolicy("everything", [{}], { priority: -1 });
    await fleet.roundTrip();
    const before = await placed();

    await hub.put(release, lease, configMap("kube-system", "private"), everything);
    await fleet.roundTrip();
    await hub.delete(everything);

    expect((await placed()).filter((name) => !before.includes(name))).toEqual([]);
  });
});

test("an object that waits for a namespace which the member has deleted brings that back, and arrives", async () => {
  const [own, settings] = [namespace("reborn"), configMap("reborn", "settings")];
  // Being the member's own, it is not watched, so only the object can tell that it has gone.
  await members[0].put(own);
  await hub.put(own, policy("reborn", only("member-1")));
  await fleet.until(own, EVERYWHERE);
  await members[0].delete(own);
  // The namespace controller would take 5 s to find it empty. If it has been quicker, this is refused.
  const finalize = "replace --raw /api/v1/namespaces/reborn/finalize -f -";
  await members[0].kubectl(finalize, { ...(await members[0].get(own)), spec: {} });
  await expect.poll(() => members[0].get(own)).toBeUndefined();

  await hub.put(settings);
  await fleet.until(settings, "member-1:Applied");
  expect((await members[0].get(own)).metadata.labels).toHaveProperty(["skerry.dev/hub"]);
});

describe("a member's refusal", async () => {
  const [bad, good] = [configMap("refusal", "bad"), configMap("refusal", "good")];
  const [rule, binding] = refusalOf("configmaps", "bad", "'not in this house'", await members[1].minor());

  test("is shown on the Placement in the member's words, and holds up nothing else", async () => {
    await members[1].put(rule, binding);
    await expect
      .poll(async () => (await members[1].kubectl("create configmap bad --dry-run=server")).output)
      .toContain("not in this house");
    await hub.put(namespace("refusal"), policy("refusal"), bad, good);

    await fleet.until(bad, "member-1:Applied member-2:Refused member-3:Applied");
    await fleet.until(good, EVERYWHERE);
    expect(await fleet.condition(bad, "Applied")).toMatchObject({
      status: "False",
      message: expect.stringMatching(/^member-2: .*not in this house/),
    });
  });

  test("ends by itself when the member relents", async () => {
    await members[1].delete(binding);
    await fleet.until(bad, EVERYWHERE);
    expect(await fleet.inMembers(bad)).toEqual([true, true, true]);
  });
});

test("a release that cannot start fails `kubectl rollout status`, and its fix passes it", async () => {
  const web = (image) => {
    const manifest = deployment("rollout", "web", 3, image);
    return { ...manifest, spec: { ...manifest.spec, progressDeadlineSeconds: 2 } };
  };
  const status = () => hub.kubectl("-n rollout rollout status deployment/web --timeout=100s");
  await hub.put(namespace("rollout"), policy("rollout", { mode: "Divide" }), web("app:broken"));

  expect(await refused(status())).toContain("exceeded its progress deadline");
  expect(
    await refused(hub.kubectl("-n rollout wait --for=condition=Available deployment/web --timeout=0")),
  ).toContain("condition not met");

  await hub.put(deployment("rollout", "web", 3, "app:2"));
  expect(await ok(status())).toContain("successfully rolled out");
  await fleet.until(web("app:2"), "member-1=1:Ready member-2=1:Ready member-3=1:Ready");
});
