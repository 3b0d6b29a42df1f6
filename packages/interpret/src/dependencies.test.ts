import fc from "fast-check";
import { expect, test } from "vitest";
import { dependencyKey } from "./dependencies.ts";
import { builtInTypes } from "./types.ts";

const read = (kind, content, annotations, apiVersion = "v1") =>
  builtInTypes.read({ apiVersion, kind, metadata: { namespace: "shop", name: "x", annotations }, ...content })
    .dependencies;
const named = ({ list }) =>
  list.map(({ groupKind, name, optional }) => `${groupKind}/${name}${optional ? "?" : ""}`);
const declaring = (text) => read("ConfigMap", {}, { "skerry.dev/depends-on": text });

test("every way in which a pod can name an object is found", () => {
  const spec = {
    serviceAccountName: "account",
    imagePullSecrets: [{ name: "pull" }],
    resourceClaims: [{ resourceClaimName: "gpu" }, { resourceClaimTemplateName: "gpus" }],
    initContainers: [
      { envFrom: [{ configMapRef: { name: "from" } }, { secretRef: { name: "from", optional: true } }] },
    ],
    containers: [
      {
        env: [
          { valueFrom: { configMapKeyRef: { name: "key" } } },
          { valueFrom: { secretKeyRef: { name: "key" } } },
          { value: "x" },
        ],
      },
    ],
    volumes: [
      { configMap: { name: "volume" } },
      { secret: { secretName: "volume" } },
      { persistentVolumeClaim: { claimName: "disk" } },
      {
        projected: {
          sources: [
            { configMap: { name: "projected" } },
            { secret: { name: "projected" } },
            { configMap: { name: "kube-root-ca.crt" } },
          ],
        },
      },
      { csi: { nodePublishSecretRef: { name: "csi" } } },
      { azureFile: { secretName: "azure" } },
      { iscsi: { secretRef: { name: "iscsi" } } },
    ],
  };
  const expected = [
    ...["from", "key", "projected", "volume"].map((name) => `ConfigMap/${name}`),
    "PersistentVolumeClaim/disk",
    "ResourceClaim.resource.k8s.io/gpu",
    "ResourceClaimTemplate.resource.k8s.io/gpus",
    ...["azure", "csi", "from?", "iscsi", "key", "projected", "pull?", "volume"].map(
      (name) => `Secret/${name}`,
    ),
    "ServiceAccount/account",
  ];
  expect(named(read("Pod", { spec }))).toEqual(expected);
  const jobTemplate = { spec: { template: { spec } } };
  expect(named(read("CronJob", { spec: { jobTemplate } }, {}, "batch/v1"))).toEqual(expected);
});

test("what is named twice is optional only if it is so both times", () => {
  const volumes = (...flags) => ({
    spec: { volumes: flags.map((optional) => ({ configMap: { name: "a", optional } })) },
  });
  expect(
    [volumes(true, false), volumes(false, true), volumes(true, true)].map((pod) => named(read("Pod", pod))),
  ).toEqual([["ConfigMap/a"], ["ConfigMap/a"], ["ConfigMap/a?"]]);
});

test("a service account brings its pull secrets, and a claim template hides a volume", () => {
  expect(named(read("ServiceAccount", { imagePullSecrets: [{ name: "pull" }] }))).toEqual(["Secret/pull?"]);
  const template = { spec: { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "none" } }] } };
  const spec = { template, volumeClaimTemplates: [{ metadata: { name: "data" } }] };
  expect(named(read("StatefulSet", { spec }, {}, "apps/v1"))).toEqual([]);
});

test("the annotation names other kinds, and a slip in it is a problem", () => {
  expect(
    named(declaring("Service/web, Ingress/web,\nCertificate.cert-manager.io/web, ConfigMap/x,")),
  ).toEqual(["Certificate.cert-manager.io/web", "Ingress.networking.k8s.io/web", "Service/web"]);
  for (const slip of ["web", "service/web", "Secret/other/token"])
    expect(declaring(slip).problem).toContain("write Kind/name");
  expect(declaring("CustomResourceDefinition.apiextensions.k8s.io/a.b").problem).toContain(
    "cannot name a CRD",
  );
  expect(declaring(Array.from({ length: 501 }, (_, index) => `Secret/s${index}`).join()).problem).toContain(
    "may have 500",
  );
});

test("whatever an object says, its dependencies are in its own namespace", () => {
  const text = fc.string({
    unit: fc.constantFrom(
      "Secret",
      "/",
      ".",
      ",",
      "kube-system",
      "x",
      "CustomResourceDefinition.apiextensions.k8s.io",
    ),
  });
  fc.assert(
    fc.property(text, text, (declared, name) => {
      const { list } = read(
        "Pod",
        { spec: { serviceAccountName: name } },
        { "skerry.dev/depends-on": declared },
      );
      for (const { groupKind, name: found } of list)
        expect(dependencyKey("shop", groupKind, found)).toMatch(/^[^/]+\/shop\/[^/]+$/);
    }),
    { seed: 1, numRuns: 500 },
  );
});
