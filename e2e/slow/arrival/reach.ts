/** Rule 10: a namespace must not borrow what sync may do. */
import { API_VERSION } from "@skerry/api";
import { beforeAll, expect, test } from "vitest";
import {
  configMap,
  deployment,
  namespace,
  objectIn,
  only,
  overridePolicy,
  policy,
  secret,
} from "../../src/support/manifests.ts";

const RBAC = "rbac.authorization.k8s.io";
const POD = "/spec/template/spec";
const web = deployment("tenant", "web", 1);
const binding = objectIn("tenant")(`${RBAC}/v1`, "RoleBinding", "read", {
  roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "view" },
  subjects: [{ kind: "ServiceAccount", name: "default" }],
});
const adding = (path, value) => [{ jsonPatch: [{ op: "add", path, value }] }];

export function reach(fleet) {
  const { hub, members } = fleet;
  beforeAll(async () => {
    await hub.put(
      namespace("tenant"),
      namespace("neighbour"),
      policy("tenant", only("member-1")),
      web,
      binding,
    );
  });

  test.each([
    ["a role binding", binding, "/roleRef/name", "cluster-admin"],
    ["the host's network", web, `${POD}/hostNetwork`, true],
    ["the host's disk", web, `${POD}/volumes`, [{ name: "root", hostPath: { path: "/" } }]],
    ["a security context", web, `${POD}/containers/0/securityContext`, { privileged: true }],
    ["the namespace", web, "/metadata/namespace", "neighbour"],
  ])("a namespaced override cannot change %s", async (_, manifest, path, value) => {
    const selector = { name: manifest.metadata.name };
    await hub.put(overridePolicy("tenant", selector, [{ labels: { set: { harmless: "yes" } } }]));
    await expect.poll(async () => (await members[0].get(manifest))?.metadata.labels.harmless).toBe("yes");
    await expect.poll(async () => (await fleet.condition(manifest, "Applied"))?.status).toBe("True");
    const writes = fleet.recordWrites();

    await hub.put(overridePolicy("tenant", selector, adding(path, value)));
    expect(await fleet.untilHeldUp(manifest, "Held")).toMatch(
      /a namespaced policy cannot change|part of the object's identity/,
    );
    expect(
      writes().filter((write) => write.startsWith("member") && write.includes(`/${manifest.metadata.name}?`)),
    ).toEqual([]);
  });

  test("an operator's override can", async () => {
    const spec = {
      resourceSelectors: [{ namespace: "tenant", name: "web" }],
      rules: adding(`${POD}/hostNetwork`, true),
    };
    await hub.put(
      overridePolicy("tenant", { name: "nothing" }, [{}]),
      objectIn(undefined)(API_VERSION, "ClusterOverridePolicy", "tenant", { spec }),
    );
    await expect.poll(async () => (await members[0].get(web)).spec.template.spec.hostNetwork).toBe(true);
  });

  test("a policy, an override and a dependency reach nothing outside their namespace", async () => {
    const [theirs, sent] = [secret("neighbour", "key", "a"), configMap("neighbour", "sent")];
    const role = objectIn(undefined)(`${RBAC}/v1`, "ClusterRole", "mighty", { rules: [] });
    const naming = (name, dependsOn) =>
      objectIn("tenant")(
        "v1",
        "ConfigMap",
        name,
        {},
        { annotations: { "skerry.dev/depends-on": dependsOn } },
      );
    const greedy = [
      naming("a", "Secret/key"),
      naming("b", "Secret/neighbour/key"),
      naming("c", "ClusterRole/mighty"),
    ];
    await hub.put(
      theirs,
      role,
      ...greedy,
      overridePolicy("tenant", {}, [{ labels: { set: { touched: "yes" } } }]),
    );
    await hub.put(policy("neighbour", { resourceSelectors: [{ name: "sent" }] }), sent);

    for (const manifest of greedy) await fleet.until(manifest, "member-1:Held");
    await fleet.until(sent, "member-1:Applied member-2:Applied member-3:Applied");
    for (const manifest of [theirs, role])
      expect(await fleet.inMembers(manifest)).toEqual([false, false, false]);
    for (const manifest of [sent, namespace("tenant")])
      expect((await members[0].get(manifest)).metadata.labels.touched).toBeUndefined();
  });
}
