import { createAuthority } from "@skerry/pki";
import { beforeAll, expect, test } from "vitest";
import { autoscalerOf, setLoad } from "../../src/support/load.ts";
import {
  claim,
  clusterPolicy,
  deployment,
  hungry,
  namespace,
  objectIn,
  only,
  overridePolicy,
  policy,
  weighted,
} from "../../src/support/manifests.ts";
import { ok } from "../../src/support/run.ts";
import { base64, startInjector } from "./injector.ts";

const [of, shared] = [objectIn("own"), objectIn(undefined)];
const containers = [{ name: "app", image: "app:1" }];
const webhook = (kind, name, clientConfig, resources, metadata) =>
  shared(
    "admissionregistration.k8s.io/v1",
    kind,
    name,
    {
      webhooks: [
        {
          name: `${name}.example.test`,
          clientConfig,
          sideEffects: "None",
          admissionReviewVersions: ["v1"],
          namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "own" } },
          objectSelector: { matchLabels: { app: name } },
          rules: [{ operations: ["CREATE", "UPDATE"], apiGroups: ["*"], apiVersions: ["*"], resources }],
        },
      ],
    },
    metadata,
  );

export function builtInKinds(fleet) {
  const { hub } = fleet;
  const [member] = fleet.members;
  const copyOf = (manifest) => member.get(manifest);
  /** Sends an edit, and returns the copy when it has arrived. */
  const afterEdit = async (manifest) => {
    const edit = String(Date.now());
    await hub.patch(manifest, { metadata: { labels: { edit } } });
    await expect.poll(async () => (await copyOf(manifest))?.metadata.labels.edit).toBe(edit);
    return copyOf(manifest);
  };
  const rewritesOf = async (manifest) => {
    const writes = fleet.recordWrites();
    await fleet.roundTrip();
    await fleet.roundTrip();
    return writes().filter(
      (write) => write.startsWith("member") && write.includes(`/${manifest.metadata.name}?`),
    );
  };
  beforeAll(() =>
    hub.put(
      namespace("own"),
      policy("own", only("member-1")),
      clusterPolicy("own", [{ labelSelector: { matchLabels: { story: "own" } } }], only("member-1")),
    ),
  );
  const OURS = { labels: { story: "own" } };

  test("a Service keeps the member's address and node ports", async () => {
    const service = of("v1", "Service", "front", {
      spec: { type: "LoadBalancer", externalTrafficPolicy: "Local", ports: [{ port: 80 }] },
    });
    await hub.put(service);
    const { spec } = await afterEdit(service);

    expect([spec.clusterIP, spec.healthCheckNodePort, spec.ports[0].nodePort]).not.toContain(undefined);
    expect((await afterEdit(service)).spec).toEqual(spec);
  });

  test("a claim and its volume keep the member's binding", async () => {
    const volume = shared(
      "v1",
      "PersistentVolume",
      "own",
      {
        spec: {
          storageClassName: "",
          accessModes: ["ReadWriteOnce"],
          capacity: { storage: "1Gi" },
          nfs: { server: "nfs.example.test", path: "/" },
          claimRef: { namespace: "own", name: "disk" },
        },
      },
      OURS,
    );
    const disk = claim("own", "disk");
    await hub.put(volume);
    await afterEdit(volume);
    await hub.put({ ...disk, spec: { ...disk.spec, storageClassName: "", volumeName: "own" } });
    await expect.poll(async () => (await copyOf(disk))?.status.phase).toBe("Bound");

    const [bound, { spec }] = [await afterEdit(disk), await afterEdit(volume)];
    expect([bound.spec.volumeName, spec.claimRef.uid]).toEqual(["own", bound.metadata.uid]);
  });

  test("a bare Pod keeps what the member put into it, and takes a new image", async () => {
    const pod = of("v1", "Pod", "bare", {
      spec: { containers, tolerations: [{ key: "mine", operator: "Exists" }] },
    });
    await hub.put(pod);
    await fleet.until(pod, "member-1:Ready");
    const before = await copyOf(pod);

    await ok(hub.kubectl("-n own set image pod/bare app=app:2"));
    const { metadata, spec } = await afterEdit(pod);
    expect([metadata.uid, spec.containers[0].image]).toEqual([before.metadata.uid, "app:2"]);
    expect({ ...spec, containers: spec.containers[0].volumeMounts }).toEqual({
      ...before.spec,
      containers: before.spec.containers[0].volumeMounts,
    });
    expect(spec.volumes[0].name).toMatch(/^kube-api-access-/);
  });

  test("a token Secret holds the member's token, and never the hub's", async () => {
    const token = of(
      "v1",
      "Secret",
      "token",
      { type: "kubernetes.io/service-account-token" },
      { annotations: { "kubernetes.io/service-account.name": "robot" } },
    );
    await hub.put(of("v1", "ServiceAccount", "robot"), token);
    await expect.poll(async () => (await copyOf(token))?.data?.token).toBeDefined();
    const { data } = await copyOf(token);

    expect((await afterEdit(token)).data).toEqual(data);
    await expect.poll(async () => (await hub.get(token)).data?.token).toBeDefined();
    expect((await hub.get(token)).data.token).not.toBe(data.token);
  });

  test("an aggregated role keeps the rules that the member gathers", async () => {
    const role = (name, content, metadata) =>
      shared("rbac.authorization.k8s.io/v1", "ClusterRole", name, content, metadata);
    const rules = [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }];
    const gathering = role(
      "gathering",
      { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { gather: "me" } }] } },
      OURS,
    );
    await member.put(role("gathered", { rules }, { labels: { gather: "me" } }));
    await hub.put(gathering);

    await expect.poll(async () => (await copyOf(gathering))?.rules).toEqual(rules);
    expect((await afterEdit(gathering)).rules).toEqual(rules);
  });

  test("a webhook keeps the CA bundle that the member injects, and is not called on the hub", async () => {
    const clientConfig = { service: { namespace: "own", name: "checker" }, caBundle: base64("\n") };
    const checker = webhook("ValidatingWebhookConfiguration", "checker", clientConfig, ["limitranges"], OURS);
    await hub.put(checker);
    await afterEdit(checker);
    const value = base64((await createAuthority("member")).cert);
    const injection = JSON.stringify([{ op: "add", path: "/webhooks/0/clientConfig/caBundle", value }]);
    await ok(
      member.kubectl(["patch", "validatingwebhookconfiguration/checker", "--type=json", "-p", injection]),
    );

    expect((await afterEdit(checker)).webhooks[0].clientConfig.caBundle).toBe(value);
    await ok(
      hub.kubectl(
        "apply --dry-run=server -f -",
        of("v1", "LimitRange", "a", { spec: { limits: [] } }, { labels: { app: "checker" } }),
      ),
    );
  });

  // karmada-io/karmada#3410
  test("a webhook's sidecar stays through an edit, and is not fought over", async () => {
    const meshed = (image) => deployment("own", "meshed", 1, image);
    const images = async () =>
      (await copyOf(meshed()))?.spec.template.spec.containers.map(({ image }) => image);
    const injector = webhook("MutatingWebhookConfiguration", "meshed", await startInjector(), [
      "deployments",
    ]);
    await member.put(injector);
    await expect
      .poll(() => ok(member.kubectl("create --dry-run=server -o json -f -", meshed())))
      .toContain("proxy:1");

    await hub.put(meshed("app:1"));
    await expect.poll(images).toEqual(["app:1", "proxy:1"]);
    await hub.put(meshed("app:2"));
    await expect.poll(images).toEqual(["app:2", "proxy:1"]);
    await fleet.until(meshed(), "member-1=1:Ready");
    expect(await rewritesOf(meshed())).toEqual([]);
    await member.delete(injector);
  });

  // karmada-io/karmada#2197
  test("a finished Job that the member cleans up never runs again, even when the bus forgets", async () => {
    const job = of("batch/v1", "Job", "once", {
      spec: { ttlSecondsAfterFinished: 0, template: { spec: { restartPolicy: "Never", containers } } },
    });
    await hub.put(job);
    await fleet.until(job, "member-1:Complete");
    await expect.poll(() => copyOf(job)).toBeUndefined();

    const writes = fleet.recordWrites();
    await fleet.start("nats", "--wipe");
    await hub.patch(job, { metadata: { labels: { edit: "1" } } });
    await fleet.settle();
    expect(writes().filter((write) => write.startsWith("member") && write.includes("/jobs/"))).toEqual([]);
    await fleet.until(job, "member-1:Complete");
    await ok(hub.kubectl("-n own wait --for=condition=Complete job/once --timeout=60s"));
  });

  test("a change to an immutable field is reported, and recreates only on request", async () => {
    const labelled = (app) => ({
      ...deployment("own", app, 1),
      metadata: { namespace: "own", name: "fixed" },
    });
    await hub.put(labelled("a"));
    await fleet.until(labelled("a"), "member-1=1:Ready");
    const { uid } = (await copyOf(labelled("a"))).metadata;

    // The hub would refuse the edit itself.
    const jsonPatch = ["/spec/selector/matchLabels/app", "/spec/template/metadata/labels/app"].map(
      (path) => ({ op: "replace", path, value: "b" }),
    );
    await hub.put(overridePolicy("own", { name: "fixed" }, [{ jsonPatch }]));
    expect(await fleet.untilHeldUp(labelled("a"), "Refused")).toMatch(
      /immutable field.*skerry.dev\/recreate=true.*spec.selector/,
    );
    expect((await copyOf(labelled("a"))).metadata.uid).toBe(uid);

    await ok(hub.kubectl("-n own annotate deployment/fixed skerry.dev/recreate=true"));
    await fleet.until(labelled("a"), "member-1=1:Ready");
    expect((await copyOf(labelled("a"))).spec.selector.matchLabels).toEqual({ app: "b" });
  });

  // karmada-io/karmada#386, karmada-io/karmada#1273
  test("a member's HPA owns that member's count, through edits, until it goes", async () => {
    const busy = hungry("own", "busy", 2, "100m");
    const counts = () => fleet.inMembers(busy, "spec", "replicas");
    await hub.put(
      policy(
        "own",
        { resourceSelectors: [{ name: "busy" }], ...weighted({ "member-1": 1, "member-2": 1 }) },
        "busy",
      ),
      busy,
    );
    await fleet.until(busy, "member-1=1:Ready member-2=1:Ready");
    await member.put(autoscalerOf(busy, { maxReplicas: 4 }));
    await fleet.roundTrip();
    await setLoad(member, busy, { total: { cpu: "1" } });
    await expect.poll(counts).toEqual([4, 1, undefined]);

    const writes = fleet.recordWrites();
    expect((await afterEdit(busy)).spec.replicas).toBe(4);
    await expect.poll(async () => (await hub.get(busy)).status).toMatchObject({ readyReplicas: 5 });
    await ok(hub.kubectl("-n own rollout status deployment/busy --timeout=60s"));
    expect(writes().filter((write) => /^member-1.*\/busy\?.* 200$/.test(write))).toHaveLength(1);
    expect(await fleet.eventsAbout(busy, "object.drifted")).toEqual([]);

    await member.delete(autoscalerOf(busy));
    await expect.poll(counts).toEqual([1, 1, undefined]);
  });
}
