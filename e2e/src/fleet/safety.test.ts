import { pendingRemovals } from "@skerry/api";
import { describe, expect, test } from "vitest";
import { useFleet } from "../support/fleet.ts";
import {
  claim,
  clusterPolicy,
  configMap,
  customKind,
  deployment,
  namespace,
  only,
  policy,
} from "../support/manifests.ts";
import { ok, refused } from "../support/run.ts";

const fleet = await useFleet();
const { hub, members } = fleet;
const EVERYWHERE = "member-1:Applied member-2:Applied member-3:Applied";
const NOWHERE = [false, false, false];

const versions = (manifest) => fleet.inMembers(manifest, "metadata", "resourceVersion");
const owners = (manifest) => fleet.inMembers(manifest, "metadata", "labels", "skerry.dev/hub");

async function spread(name, ...manifests) {
  await hub.put(namespace(name), policy(name), ...manifests);
  for (const manifest of manifests) await fleet.until(manifest, EVERYWHERE);
}

describe("rule 1: delete only on positive evidence", () => {
  test("the source has no finalizer, and a foreground delete returns when the copies are gone", async () => {
    const settings = configMap("evidence", "foreground");
    await spread("evidence", settings);
    expect((await hub.get(settings)).metadata.finalizers).toBeUndefined();

    await ok(hub.kubectl("-n evidence delete configmap foreground --cascade=foreground"));
    expect(await fleet.inMembers(settings)).toEqual(NOWHERE);
  });

  test("deleting a Placement touches no copy, and it comes back", async () => {
    const settings = configMap("evidence", "kept");
    await spread("evidence", settings);
    const [before, first] = [await versions(settings), await fleet.placementOf(settings)];

    await hub.delete(first);
    await expect
      .poll(async () => ((await fleet.placementOf(settings)) ?? first).metadata.uid)
      .not.toBe(first.metadata.uid);
    await fleet.until(settings, EVERYWHERE);
    expect(await versions(settings)).toEqual(before);
  });

  test("an orphaning delete leaves the copies, without Skerry's marks", async () => {
    const settings = configMap("evidence", "orphan", { a: "1" });
    await spread("evidence", settings);

    await ok(hub.kubectl("-n evidence delete configmap orphan --cascade=orphan"));
    await expect.poll(() => fleet.placementOf(settings)).toBeUndefined();
    expect(await fleet.inMembers(settings, "data", "a")).toEqual(["1", "1", "1"]);
    expect(await owners(settings)).toEqual([undefined, undefined, undefined]);
  });

  // karmada-io/karmada#3728
  test("deleting a namespace deletes its copies, and spares the one that holds somebody's object", async () => {
    const [ours, theirs] = [configMap("tenants", "ours"), configMap("tenants", "theirs")];
    await spread("tenants", ours);
    await members[1].put(theirs);

    await hub.delete(namespace("tenants"));
    await expect.poll(() => fleet.inMembers(namespace("tenants"))).toEqual([false, true, false]);
    await expect.poll(() => fleet.placementOf(namespace("tenants"))).toBeUndefined();
    expect([await fleet.inMembers(ours), await fleet.inMembers(theirs)]).toEqual([
      NOWHERE,
      [false, true, false],
    ]);
  });
});

describe("rule 2: a lost input freezes, and says so", () => {
  const settings = (value) => configMap("freeze", "settings", { value });

  test.each([
    [
      "NoClusterFits",
      () => hub.put(policy("freeze", { clusterSelector: { matchLabels: { region: "typo" } } })),
      "clusterSelector",
    ],
    ["NoPolicy", () => hub.delete(policy("freeze")), "last placed by PropagationPolicy all"],
  ])("%s", async (reason, lose, cause) => {
    await spread("freeze", settings("before"));
    await expect
      .poll(() => fleet.inMembers(settings(), "data", "value"))
      .toEqual(["before", "before", "before"]);
    const before = await versions(settings());

    await lose();
    await expect
      .poll(() => fleet.condition(settings(), "Scheduled"))
      .toMatchObject({ status: "False", reason, message: expect.stringContaining(cause) });
    await hub.put(settings("after"));
    await fleet.roundTrip();
    expect(await versions(settings())).toEqual(before);

    await hub.put(policy("freeze"));
    await expect
      .poll(() => fleet.inMembers(settings(), "data", "value"))
      .toEqual(["after", "after", "after"]);
  });
});

describe("rule 3: touch only what is ours", () => {
  const named = (name, value) => configMap("ours", name, { value });

  test("an object that was there first is neither overwritten nor deleted", async () => {
    await members[0].put(namespace("ours"), named("taken", "theirs"));
    const [before] = await versions(named("taken"));
    await hub.put(namespace("ours"), policy("ours"), named("taken", "ours"));
    await fleet.until(named("taken"), "member-1:Conflict member-2:Applied member-3:Applied");

    await hub.delete(named("taken"));
    await expect.poll(() => fleet.placementOf(named("taken"))).toBeUndefined();
    expect(await versions(named("taken"))).toEqual([before, undefined, undefined]);
    expect((await owners(namespace("ours")))[0]).toBeUndefined();
  });

  test("an adopted object is released in the end, where one that Skerry made is deleted", async () => {
    await hub.put(policy("ours", { conflictResolution: "Adopt" }));
    await hub.put(named("taken", "ours"));
    await fleet.until(named("taken"), EVERYWHERE);

    await hub.delete(named("taken"));
    await expect.poll(() => fleet.placementOf(named("taken"))).toBeUndefined();
    expect(await fleet.inMembers(named("taken"), "data", "value")).toEqual(["ours", undefined, undefined]);
    expect((await owners(named("taken")))[0]).toBeUndefined();
  });

  test("another hub's copy is not adopted", async () => {
    const foreign = named("foreign", "theirs");
    foreign.metadata.annotations = { "skerry.dev/source": "otherhub/ConfigMap/ours/foreign" };
    await members[2].put(foreign);
    await hub.put(named("foreign", "ours"));

    await fleet.until(foreign, "member-1:Applied member-2:Applied member-3:Conflict");
    expect((await fleet.condition(foreign, "Applied")).message).toContain("belongs to the hub otherhub");
  });

  test("a member's own fields stay, while ours are repaired and, once dropped, removed", async () => {
    const shared = configMap("ours", "shared", { ours: "1", dropped: "1" });
    await spread("ours", shared);
    const marks = {
      labels: { "skerry.dev/hub": null },
      annotations: { "skerry.dev/version": "9.9", "skerry.dev/digest": "x" },
    };
    await ok(
      members[0].kubectl([
        "-n",
        "ours",
        "patch",
        "configmap/shared",
        "--type=merge",
        "-p",
        JSON.stringify({ metadata: marks, data: { ours: "2", theirs: "1" } }),
      ]),
    );
    const data = async () => (await members[0].get(shared)).data;
    await expect.poll(data).toEqual({ ours: "1", dropped: "1", theirs: "1" });

    await hub.put(configMap("ours", "shared", { ours: "1" }));
    await expect.poll(data).toEqual({ ours: "1", theirs: "1" });
  });
});

test("deleting a CRD spares the member that has objects of its own of that kind", async () => {
  const crd = customKind("safety.test", "Gadget");
  const theirs = {
    apiVersion: "safety.test/v1",
    kind: "Gadget",
    metadata: { namespace: "default", name: "theirs" },
  };
  await hub.put(clusterPolicy("gadgets", [{ name: crd.metadata.name }]), crd);
  await fleet.until(crd, EVERYWHERE);
  for (const member of members)
    await ok(member.kubectl(`wait --for=condition=Established crd/${crd.metadata.name}`));
  await expect.poll(() => members[1].put(theirs)).toBeUndefined();

  await hub.delete(crd);
  await expect.poll(() => fleet.placementOf(crd)).toBeUndefined();
  await expect.poll(() => fleet.inMembers(crd)).toEqual([false, true, false]);
  expect(await members[1].get(theirs)).toBeDefined();
});

test("rule 4: a claim that is moved also stays where its data is", async () => {
  const disk = claim("data", "disk");
  await hub.put(namespace("data"), policy("data", only("member-1")), disk);
  await fleet.until(disk, "member-1:Applied");

  await hub.put(policy("data", only("member-2")));
  await fleet.until(disk, "member-1:Applied member-2:Applied");
  await expect.poll(() => fleet.inMembers(disk, "status", "phase")).toEqual(["Bound", "Bound", undefined]);
});

describe("a member that is away", () => {
  const web = (image) => deployment("away", "web", 6, image);
  const [doomed, moved, reborn] = ["doomed", "moved", "reborn"].map((name) => configMap("away", name));

  test("keeps its share, and its replicas do not count as ready", async () => {
    await spread("away", doomed, moved, reborn);
    await hub.put(
      policy("away", { mode: "Divide", resourceSelectors: [{ name: "web" }] }, "web"),
      web("app:1"),
    );
    await fleet.until(web(), "member-1=2:Ready member-2=2:Ready member-3=2:Ready");

    await fleet.stop("member-3", "--kill");
    await fleet.until(web(), "member-1=2:Ready member-2=2:Ready member-3=2:Unreachable");
    await expect.poll(() => ok(hub.kubectl("-n away get deployment web"))).toContain("4/6");
    await refused(hub.kubectl("-n away wait --for=condition=Available deployment/web --timeout=0"));
  });

  // kubernetes-retired/kubefed#603
  test("holds up no deletion on the hub, and the others get their edits", async () => {
    await hub.put(
      web("app:2"),
      policy("away", { resourceSelectors: [{ name: "moved" }], ...only("member-1") }, "moved"),
    );
    await Promise.all([hub.delete(doomed), hub.delete(reborn)]);

    for (const gone of [doomed, reborn]) await expect.poll(() => fleet.placementOf(gone)).toBeUndefined();
    expect(
      (await hub.list(pendingRemovals)).map(({ spec }) => `${spec.cluster} ${spec.resource.name}`),
    ).toEqual(["member-3 doomed", "member-3 reborn"]);
    await fleet.until(moved, "member-1:Applied member-3:Removing");
    await expect
      .poll(async () => (await hub.get(web())).status)
      .toMatchObject({ observedGeneration: 1, updatedReplicas: 4 });
  });

  test("still owes a withdrawal when the Placement that held it is deleted", async () => {
    await hub.delete(await fleet.placementOf(moved));
    await fleet.until(moved, "member-1:Applied");
    await expect
      .poll(async () => (await hub.list(pendingRemovals)).map(({ spec }) => spec.resource.name))
      .toContain("moved");
  });

  test("catches up on its return, though the bus has forgotten everything", async () => {
    await hub.put(reborn);
    await fleet.until(reborn, "member-1:Applied member-2:Applied member-3:Unreachable");
    await fleet.start("nats", "--wipe");
    await fleet.start("member-3");

    await ok(hub.kubectl("-n away rollout status deployment/web --timeout=120s"));
    await expect.poll(() => hub.list(pendingRemovals)).toEqual([]);
    expect(await Promise.all([doomed, moved, reborn].map((one) => fleet.inMembers(one)))).toEqual([
      NOWHERE,
      [true, false, false],
      [true, true, true],
    ]);
  });
});
