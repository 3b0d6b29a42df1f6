import { APPROVAL, PROTECTED_LABEL, REBALANCE_REQUEST, WITHDRAWAL_REQUEST } from "@skerry/api";
import { messageOf, refOf } from "@skerry/kube";
import { afterAll, describe, expect, test } from "vitest";
import { useFleet } from "../support/fleet.ts";
import { varyKubeconfig } from "../support/kubeconfigs.ts";
import { configMap, customKind, namespace, policy, secret } from "../support/manifests.ts";
import { ok, refused } from "../support/run.ts";
import { signal, Site } from "../support/site.ts";

const fleet = await useFleet();
const { hub } = fleet;
const EVERYWHERE = "member-1:Applied member-2:Applied member-3:Applied";

const protect = (manifest) => ({
  ...manifest,
  metadata: { ...manifest.metadata, labels: { [PROTECTED_LABEL]: "true" } },
});
const lift = (manifest) => hub.patch(manifest, { metadata: { labels: { [PROTECTED_LABEL]: null } } });

const rbac = (kind, metadata, rest) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind,
  metadata,
  ...rest,
});

/** The hub, as a service account reaches it. */
async function signIn(within, name) {
  await hub.put({ apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace: within, name } });
  const token = (await ok(hub.kubectl(`-n ${within} create token ${name}`))).trim();
  const site = new Site(varyKubeconfig(hub, { user: { token } }));
  sessions.push(site);
  return site;
}
const sessions = [];
afterAll(() => Promise.all(sessions.map(({ kube }) => kube.close())));

describe("the hub's admission policies", () => {
  test("a protected object or namespace is not deleted, alone or with its collection, until its label is off", async () => {
    const [home, kept] = [protect(namespace("protected")), protect(configMap("protected", "kept"))];
    await hub.put(home, kept);

    await expect(hub.delete(kept)).rejects.toThrow(
      /kept is protected.*kubectl label .* skerry.dev\/protected-/,
    );
    await expect(hub.delete(home)).rejects.toThrow("protected is protected");
    const all = await refused(hub.kubectl("delete --raw /api/v1/namespaces/protected/configmaps"));
    expect(all).toContain("kept is protected");
    expect(
      (await hub.patch(kept, { data: { still: "editable" } })).metadata.deletionTimestamp,
    ).toBeUndefined();

    await lift(kept);
    expect(await hub.delete(kept)).toBe(true);
    await lift(home);
    expect(await hub.delete(home)).toBe(true);
  });

  test("a protected object outlasts the deletion of its namespace, and so do its copies", async () => {
    const [kept, other] = [protect(configMap("doomed", "kept")), secret("doomed", "other", "x")];
    await hub.put(namespace("doomed"), policy("doomed"), kept, other);
    await Promise.all([kept, other].map((object) => fleet.until(object, EVERYWHERE)));

    await hub.delete(namespace("doomed"));
    await expect.poll(() => fleet.inMembers(other)).toEqual([false, false, false]);
    await expect.poll(async () => (await fleet.placementOf(kept)).metadata.deletionTimestamp).toBeDefined();
    await fleet.roundTrip();
    expect((await fleet.placementOf(kept)).spec.withdrawals).toBeUndefined();
    expect(await fleet.inMembers(kept)).toEqual([true, true, true]);

    await lift(kept);
    await expect.poll(() => fleet.inMembers(kept)).toEqual([false, false, false]);
  });

  test("a protected custom object goes with its CRD, unless that is protected too", async () => {
    const crd = protect(customKind("admission.test", "Heirloom"));
    const metadata = { namespace: "heirlooms", name: "clock" };
    const clock = protect({ apiVersion: "admission.test/v1", kind: "Heirloom", metadata });
    await hub.put(namespace("heirlooms"), crd);
    await expect.poll(() => hub.put(clock).catch(messageOf)).toBeUndefined();
    await expect(hub.delete(clock)).rejects.toThrow("clock is protected");
    await expect(hub.delete(crd)).rejects.toThrow("is protected");

    await lift(crd);
    await hub.delete(crd);
    await expect.poll(() => hub.get(crd)).toBeUndefined();
  });

  test("a namespace's administrator may leave requests on a Placement and delete it, and nothing else", async () => {
    const settings = configMap("tenant", "settings");
    const everything = [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }];
    const metadata = { namespace: "tenant", name: "everything" };
    const subjects = [{ kind: "ServiceAccount", namespace: "tenant", name: "owner" }];
    await hub.put(
      namespace("tenant"),
      policy("tenant", { resourceSelectors: [{ kind: "ConfigMap" }] }),
      settings,
      rbac("Role", metadata, { rules: everything }),
      rbac("RoleBinding", metadata, { subjects, roleRef: { kind: "Role", name: "everything" } }),
    );
    const owner = await signIn("tenant", "owner");
    await fleet.until(settings, EVERYWHERE);
    const placement = await fleet.placementOf(settings);

    const forged = { ...placement, metadata: { namespace: "tenant", name: "forged" } };
    const onlySkerry = "only Skerry writes Placements";
    await expect(owner.kube.create(forged, signal)).rejects.toThrow(onlySkerry);
    await expect(owner.put(forged)).rejects.toThrow(onlySkerry);
    for (const patch of [
      { spec: { clusters: [] } },
      { metadata: { finalizers: null } },
      { metadata: { ownerReferences: null } },
      { metadata: { labels: { [PROTECTED_LABEL]: "true" } } },
    ]) {
      await expect(owner.patch(placement, patch)).rejects.toThrow(onlySkerry);
    }
    const flattery = { status: { summary: "fine" } };
    await expect(owner.kube.patch(refOf(placement), flattery, signal, "status")).rejects.toThrow(onlySkerry);

    const annotate = (site, key, value) =>
      site.patch(placement, { metadata: { annotations: { [key]: value } } });
    for (const key of [APPROVAL, "skerry.dev/backup", "example.test/note"]) {
      await expect(annotate(owner, key, "x")).rejects.toThrow("takes an administrator");
    }
    await annotate(hub, "example.test/note", "x");
    await expect(annotate(owner, "example.test/note", null)).rejects.toThrow("takes an administrator");
    await annotate(owner, REBALANCE_REQUEST, "now");
    await annotate(owner, WITHDRAWAL_REQUEST, "Release");
    await annotate(hub, APPROVAL, "an edit");
    await expect
      .poll(async () => (await hub.get(placement)).metadata.annotations)
      .toEqual({ "example.test/note": "x" });

    // Its role is the one that Kubernetes gives it, when each controller has an account of its own.
    const collector = await signIn("kube-system", "generic-garbage-collector");
    await collector.patch(placement, { metadata: { ownerReferences: null } });

    expect(await owner.delete(placement)).toBe(true);
    await hub.delete(namespace("tenant"));
  });

  test("the edit role may write a namespace's policies, and only read its Placements", async () => {
    await hub.put(namespace("editors"));
    await ok(hub.kubectl("-n editors create rolebinding edit --clusterrole edit --user editor"));
    const may = async (what) =>
      (await hub.kubectl(`-n editors --as editor auth can-i ${what}.skerry.dev`)).stdout.trim();
    const asked = ["create overridepolicies", "list overridepolicies", "list placements", "patch placements"];
    expect(await Promise.all(asked.map(may))).toEqual(["yes", "yes", "yes", "no"]);
    await ok(hub.kubectl("-n editors delete rolebinding edit"));
  });
});
