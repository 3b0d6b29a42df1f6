/** Policies that would behave otherwise than their authors meant must never import in silence. */
import { expect, test } from "vitest";
import { translate } from "./translate.ts";

const peer = (group) => (kind, name, spec) => ({
  apiVersion: `${group}/v1alpha1`,
  kind,
  metadata: { name, namespace: "shop" },
  spec,
});
const [karmada, admiral] = ["policy.karmada.io", "core.kubeadmiral.io"].map(peer);
const deployments = [{ apiVersion: "apps/v1", kind: "Deployment" }];
const web = (labels) => ({ ...deployments[0], metadata: { namespace: "shop", name: "web", labels } });
const placing = (name, spec) =>
  karmada("PropagationPolicy", name, { resourceSelectors: deployments, propagateDeps: true, ...spec });
const overriding = (overriders, spec, kind = "OverridePolicy") =>
  karmada(kind, "o", { resourceSelectors: deployments, overrideRules: [{ overriders }], ...spec });
const plaintext = [
  { operator: "add", path: "/spec/template/spec/volumes", value: [{ name: "a", hostPath: { path: "/" } }] },
];
const labelsOverrider = [{ operator: "add", value: { tier: "a" } }];
const imported = (manifests) => translate(manifests.map((manifest) => ({ manifest, where: () => "file" })));

test.each([
  ["note", "failover.cluster: became a fail-over", [placing("p", { failover: { cluster: {} } })]],
  ["note", "new wins over old", [placing("old"), placing("new", { priority: 5 }), web()]],
  [
    "gap",
    "would be sent without it",
    [
      admiral("OverridePolicy", "other", {
        overrideRules: [{ overriders: { labels: [{ value: { a: "b" } }] } }],
      }),
      web({ "kubeadmiral.io/override-policy-name": "missing" }),
    ],
  ],
  [
    "note",
    "addIfAbsent also replaces",
    [
      admiral("OverridePolicy", "o", {
        overrideRules: [
          {
            overriders: {
              image: [
                { operations: [{ imageComponent: "Registry", operator: "addIfAbsent", value: "m.test" }] },
              ],
            },
          },
        ],
      }),
    ],
  ],
  [
    "gap",
    "targetCluster: cannot go with",
    [overriding({ labelsOverrider }, { targetCluster: { clusterNames: ["a"] } })],
  ],
  [
    "gap",
    "may patch a Secret",
    [overriding({ plaintext }, { resourceSelectors: [{ apiVersion: "v1", kind: "Secret" }] })],
  ],
])("a %s says: %s", (kind, text, manifests) => {
  expect(imported(manifests).findings).toEqual([{ kind, message: expect.stringContaining(text) }]);
});

test("a namespace's patch is never made cluster-scoped to keep its order", () => {
  const { policies, findings } = imported([
    overriding({ labelsOverrider }, {}, "ClusterOverridePolicy"),
    overriding({ labelsOverrider, plaintext }),
  ]);
  expect(policies.map(({ kind }) => kind)).toEqual(["ClusterOverridePolicy", "OverridePolicy"]);
  expect(findings).toMatchObject([{ kind: "gap", message: expect.stringContaining("lift the limits") }]);
});

test("a policy that tolerates every taint for good does not fail over", () => {
  const spec = { failover: { cluster: {} }, placement: { clusterTolerations: [{ operator: "Exists" }] } };
  expect(imported([placing("p", spec)]).policies[0].spec).not.toHaveProperty("failover");
});
