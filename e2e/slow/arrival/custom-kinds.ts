import { API_VERSION, clusterRef } from "@skerry/api";
import { beforeAll, expect, test } from "vitest";
import {
  clusterPolicy,
  configMap,
  customKind,
  namespace,
  objectIn,
  only,
  overridePolicy,
  policy,
  secret,
  weighted,
} from "../../src/support/manifests.ts";
import { ok } from "../../src/support/run.ts";

const of = objectIn("custom");
const describing = (kind, spec) =>
  objectIn(undefined)(API_VERSION, "ResourceType", kind.toLowerCase(), {
    spec: { group: "custom.test", kind, ...spec },
  });

export function customKinds(fleet) {
  const { hub, members } = fleet;
  /** A new CRD takes a moment to be served. */
  const putSoon = (site, manifest) => expect.poll(() => site.put(manifest)).toBeUndefined();
  /** Until it watches a kind, the garbage collector asks for each owner, and takes an unserved one for gone. */
  const untilCollected = async (kind) => {
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "nobody", uid: "none" }];
    const litter = objectIn("default")("custom.test/v1", kind, "litter", {}, { ownerReferences });
    await putSoon(hub, litter);
    await expect.poll(() => hub.get(litter)).toBeUndefined();
  };
  beforeAll(() =>
    hub.put(
      namespace("custom"),
      policy("custom", {
        resourceSelectors: [{ apiVersion: "custom.test/v1" }],
        ...weighted({ "member-1": 2, "member-2": 1 }),
      }),
    ),
  );

  const pool = of("custom.test/v1", "Pool", "a", { spec: { size: 6 } });

  test("with no set-up, the CRD goes first, and a scale subresource divides", async () => {
    const crd = customKind("custom.test", "Pool");
    crd.spec.versions[0].subresources = {
      status: {},
      scale: { specReplicasPath: ".spec.size", statusReplicasPath: ".status.size" },
    };
    await hub.put(crd);
    await untilCollected("Pool");
    await hub.put(pool);

    await expect.poll(async () => (await fleet.condition(pool, "Applied"))?.status).toBe("True");
    expect(await fleet.inMembers(crd)).toEqual([true, true, false]);
    expect(
      await Promise.all(members.slice(0, 2).map(async (member) => (await member.get(pool)).spec.size)),
    ).toEqual([4, 2]);
    expect(await fleet.eventsAbout(pool, "object.refused")).toEqual([]);
  });

  test("a version that the hub stops serving freezes the copies, and deleting the CRD deletes them", async () => {
    const serve = (served) =>
      ok(
        hub.kubectl([
          "patch",
          "crd/pools.custom.test",
          "--type=json",
          "-p",
          JSON.stringify([{ op: "replace", path: "/spec/versions/0/served", value: served }]),
        ]),
      );
    const crd = customKind("custom.test", "Pool");
    await ok(fleet.skerry("suspend", "crd/pools.custom.test"));
    await fleet.until(crd, "member-1:Suspended member-2:Suspended");
    await serve(false);
    await expect.poll(() => fleet.condition(pool, "Scheduled")).toMatchObject({ reason: "KindNotServed" });
    expect(await members[0].get(pool)).toBeDefined();
    await serve(true);
    await expect.poll(() => fleet.condition(pool, "Scheduled")).toMatchObject({ status: "True" });

    await hub.delete(crd);
    await expect.poll(() => fleet.inMembers(crd)).toEqual([false, false, false]);
    await expect.poll(() => fleet.placementOf(pool)).toBeUndefined();
  });

  const template = {
    spec: { containers: [{ name: "a", image: "queue:1", envFrom: [{ configMapRef: { name: "tuning" } }] }] },
  };
  const queue = (more) =>
    of("custom.test/v1", "Queue", "a", {
      spec: { brokers: 3, pod: template, users: [{ secret: "ann" }], port: 1, ...more },
    });
  const specs = (field) =>
    Promise.all(members.slice(0, 2).map(async (member) => (await member.get(queue()))?.spec[field]));
  const TAUGHT = {
    replicas: ".spec.brokers",
    podTemplate: ".spec.pod",
    dependencies: [{ kind: "Secret", expression: "self.spec.users.map(user, user.secret)" }],
    retain: [".spec.port"],
  };

  test("a ResourceType teaches replicas, pods, dependencies and retained fields, with no restart", async () => {
    await hub.put(
      customKind("custom.test", "Queue"),
      configMap("custom", "tuning"),
      secret("custom", "ann", "a"),
    );
    await putSoon(hub, queue());
    await expect.poll(() => specs("brokers")).toEqual([3, 3]);

    await hub.put(
      describing("Queue", TAUGHT),
      overridePolicy("custom", { kind: "Queue" }, [{ clusters: ["member-2"], image: { tag: "2" } }]),
    );
    await expect.poll(() => specs("brokers")).toEqual([2, 1]);
    await expect
      .poll(async () => (await specs("pod")).map(({ spec }) => spec.containers[0].image))
      .toEqual(["queue:1", "queue:2"]);
    for (const follower of [configMap("custom", "tuning"), secret("custom", "ann", "a")])
      await expect.poll(() => fleet.inMembers(follower)).toEqual([true, true, false]);

    await members[0].patch(queue(), { spec: { port: 7 } });
    await hub.put(queue({ edit: 1 }));
    await expect.poll(() => specs("edit")).toEqual([1, 1]);
    expect(await specs("port")).toEqual([7, 1]);
  });

  test("a CEL error holds the object back, keeps what it had, and is named", async () => {
    await hub.put(queue({ users: [{}], edit: 2 }));

    expect(await fleet.untilHeldUp(queue(), "Held")).toMatch(
      /ResourceType queue, spec.dependencies\[0\].expression: .*secret/,
    );
    expect(await fleet.eventsAbout(queue(), "object.refused")).toHaveLength(2);
    await fleet.roundTrip();
    expect([await specs("edit"), await fleet.inMembers(secret("custom", "ann", "a"))]).toEqual([
      [1, 1],
      [true, true, false],
    ]);

    await hub.put(queue({ edit: 3 }));
    await expect.poll(() => specs("edit")).toEqual([3, 3]);
  });

  const gadgets = customKind("members.test", "Gadget");
  const gadget = (size) => of("members.test/v1", "Gadget", "a", { spec: { size } });
  const sizeIn = async (member) => (await member.get(gadget()).catch(() => undefined))?.spec.size;

  test("a member without the API gets no copy, which a condition and an event say", async () => {
    await hub.put(clusterPolicy("gadgets", [{ name: gadgets.metadata.name }], only("member-1")), gadgets);
    await hub.put(
      policy(
        "custom",
        { resourceSelectors: [{ kind: "Gadget" }], ...only("member-1", "member-2") },
        "gadgets",
      ),
    );
    await putSoon(hub, gadget(1));

    await fleet.until(gadget(), "member-1:Applied");
    expect(JSON.stringify((await fleet.placementOf(gadget())).status.conditions)).toMatch(
      /member-2.*(API|serve)/,
    );
    expect(await fleet.eventsAbout(gadget(), "placement.unserved")).toContainEqual(
      expect.objectContaining({ clusters: ["member-2"] }),
    );

    await members[1].put(gadgets);
    await fleet.until(gadget(), "member-1:Applied member-2:Applied");
  });

  // karmada-io/karmada#6461
  test("a CRD that is deleted in a member unschedules nothing, and its objects return with it", async () => {
    await members[1].delete(gadgets);
    await expect.poll(() => members[1].get(gadgets)).toBeUndefined();
    await hub.put(gadget(2));
    await fleet.until(gadget(), "member-1:Applied member-2:Refused");
    // The refusal may be that of the earlier size, which sync has tried to put back.
    await expect.poll(() => sizeIn(members[0])).toBe(2);

    await members[1].put(gadgets);
    await fleet.until(gadget(), "member-1:Applied member-2:Applied");
    expect(await sizeIn(members[1])).toBe(2);
  });

  // karmada-io/karmada#5216, karmada-io/karmada#7373
  test("a member whose discovery fails keeps its APIs and its copies", async () => {
    const route = objectIn(undefined)("apiregistration.k8s.io/v1", "APIService", "v1.members.test");
    const { uid } = (await members[1].get(gadget())).metadata;
    await members[1].patch(route, {
      metadata: { labels: { "kube-aggregator.kubernetes.io/automanaged": null } },
      spec: { service: { namespace: "custom", name: "absent" }, insecureSkipTLSVerify: true },
    });
    await expect.poll(() => sizeIn(members[1])).toBeUndefined();
    // A new API has the watcher look at them all again.
    await members[1].put(customKind("later.test", "Later"));
    const apis = async () => JSON.stringify((await hub.get(clusterRef("member-2"))).status.apis);
    await expect.poll(apis).toContain("later.test");
    expect(await apis()).toContain("members.test");

    await hub.patch(gadget(), { metadata: { labels: { decide: "again" } }, spec: { size: 3 } });
    await expect.poll(() => sizeIn(members[0])).toBe(3);
    await members[1].patch(route, { spec: { service: null, insecureSkipTLSVerify: null } });
    await expect.poll(() => sizeIn(members[1])).toBe(3);
    expect((await members[1].get(gadget())).metadata.uid).toBe(uid);
  });
}
