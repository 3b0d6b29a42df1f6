import { join } from "node:path";
import { without } from "@skerry/kube";
import { beforeAll, expect, test } from "vitest";
import { clusterPolicy, configMap, namespace, objectIn, only, policy } from "../../src/support/manifests.ts";
import { ok } from "../../src/support/run.ts";

const inputs = process.env.SKERRY_TEST_INPUTS;
const of = objectIn("whole");
const RBAC = "rbac.authorization.k8s.io/v1";

const AWKWARD = {
  "a NetworkPolicy with ingress.from": of("networking.k8s.io/v1", "NetworkPolicy", "in", {
    spec: {
      podSelector: {},
      ingress: [
        {
          from: [{ podSelector: {} }, { ipBlock: { cidr: "10.0.0.0/8", except: ["10.1.0.0/16"] } }],
          ports: [{ port: "http" }, { port: 80 }],
        },
      ],
    },
  }),
  "a LimitRange": of("v1", "LimitRange", "limits", {
    spec: {
      limits: [
        { type: "Container", default: { cpu: "500m" }, defaultRequest: { cpu: "100m" }, max: { cpu: "2" } },
      ],
    },
  }),
  "a binary ConfigMap of 1 MiB": of("v1", "ConfigMap", "binary", {
    binaryData: {
      b: Buffer.from(Array.from({ length: 2 ** 20 - 1 }, (_, index) => (index * 31) % 256)).toString(
        "base64",
      ),
    },
  }),
  "a ConfigMap of 1 MiB of <": configMap("whole", "brackets", { b: "<".repeat(2 ** 20 - 1) }),
  "a name of 253 characters": configMap("whole", "n".repeat(253), { a: "1" }),
  "a role named system:x*>y": of(RBAC, "Role", "system:x*>y", {
    rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }],
  }),
  "text that is not ASCII": of(
    "v1",
    "ConfigMap",
    "text",
    { data: { a: "żółć 東京 🐢 \u2028 e\u0301" } },
    { annotations: { note: "grüß" } },
  ),
};

/** Before 1.34 an API server adds them to templates. */
const withoutEmptyTimes = (key, value) => (key === "creationTimestamp" && value === null ? undefined : value);

/** All but what each API server writes for itself, and Skerry's marks. */
function contentOf({ metadata, ...rest }) {
  const theirs = (entries = {}) =>
    Object.entries(entries).filter(([key]) => !/^(skerry.dev|kubectl.kubernetes.io)\//.test(key));
  return {
    ...JSON.parse(JSON.stringify(without(rest, "status"), withoutEmptyTimes)),
    name: metadata.name,
    labels: theirs(metadata.labels),
    annotations: theirs(metadata.annotations),
  };
}

export function fidelity(fleet) {
  const { hub, members } = fleet;
  const expectSame = async (manifest) => {
    await expect.poll(() => fleet.inMembers(manifest)).toEqual([true, false, false]);
    expect(contentOf(await members[0].get(manifest))).toEqual(contentOf(await hub.get(manifest)));
  };
  beforeAll(() => hub.put(namespace("whole"), policy("whole", only("member-1"))));

  test.each(Object.entries(AWKWARD))("%s arrives field for field", async (_, manifest) => {
    await hub.put(manifest);
    await expectSame(manifest);
  });

  test.skipIf(!inputs)("so does Cassandra, with its storage class", async () => {
    await hub.put(clusterPolicy("whole", [{ kind: "StorageClass" }], only("member-1")));
    await ok(hub.kubectl(["apply", "-n", "whole", "-f", join(inputs, "apps/cassandra-statefulset.yaml")]));

    await expectSame(of("apps/v1", "StatefulSet", "cassandra"));
    await expectSame(objectIn(undefined)("storage.k8s.io/v1", "StorageClass", "fast"));
    await ok(hub.kubectl("-n whole rollout status statefulset/cassandra --timeout=120s"));
  });
}
