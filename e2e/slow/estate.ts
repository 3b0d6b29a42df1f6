/** One of each thing that a backup could get wrong. */
import { API_VERSION } from "@skerry/api";
import { type Manifest, parseJson } from "@skerry/kube";
import {
  clusterPolicy,
  configMap,
  customKind,
  deployment,
  namespace,
  only,
  policy,
  secret,
  weighted,
} from "../src/support/manifests.ts";

const RBAC = "rbac.authorization.k8s.io/v1";

function object(apiVersion: string, kind: string, name: string, rest: object): Manifest {
  return { apiVersion, kind, metadata: { namespace: "estate", name }, ...rest };
}

const containers = [{ name: "app", image: "app:1" }];
const labels = { app: "db" };

export const web = deployment("estate", "web", 8);
export const db = object("apps/v1", "StatefulSet", "db", {
  spec: {
    replicas: 4,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  },
});
export const job = object("batch/v1", "Job", "migrate", {
  spec: {
    parallelism: 4,
    completions: 4,
    ttlSecondsAfterFinished: 3600,
    template: { spec: { restartPolicy: "Never", containers } },
  },
});
export const service = object("v1", "Service", "web", {
  spec: {
    type: "NodePort",
    clusterIP: "10.96.0.77",
    selector: { app: "web" },
    ports: [
      { name: "allocated", port: 80 },
      { name: "chosen", port: 443, nodePort: 30043 },
    ],
  },
});

const traps = [
  "on",
  "N",
  "~",
  "0o14",
  "012",
  "1_0",
  "1e3",
  "1:30",
  "2001-01-01",
  "<<",
  "=",
  " a\n---\nb",
  "\u2028é",
];
export const widget = object("restore.test/v1", "Widget", "odd", {
  spec: {
    size: 4,
    secretName: "db",
    count: parseJson("[9223372036854775807]"),
    traps: Object.fromEntries(traps.map((text) => [text, text])),
  },
  status: { written: "by the user" },
});
export const release = {
  ...secret("estate", "sh.helm.release.v1.web.v1", "chart"),
  type: "helm.sh/release.v1",
};
export const nextLine = configMap("estate", "next-line", { text: "a\u0085b" });
export const large = configMap("estate", "large", { text: "x".repeat(300_000) });

const crd = customKind("restore.test", "Widget");
const reading = [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }];
const reader = { apiVersion: RBAC, kind: "ClusterRole", metadata: { name: "estate-reader" }, rules: reading };

const widgetType = {
  apiVersion: API_VERSION,
  kind: "ResourceType",
  metadata: { name: "widgets" },
  spec: {
    group: "restore.test",
    kind: "Widget",
    replicas: ".spec.size",
    dependencies: [{ kind: "Secret", path: ".spec.secretName" }],
  },
};

function override(inNamespace: string, rules: object[]): Manifest {
  const metadata = { namespace: inNamespace, name: "regional" };
  const spec = { resourceSelectors: [{ kind: "Deployment" }], rules };
  return { apiVersion: API_VERSION, kind: "OverridePolicy", metadata, spec };
}

/** It has a ConfigMap and a Secret that no policy selects, and runs in two members, overridden in one. */
function leaderIn(inNamespace: string) {
  const envFrom = [{ configMapRef: { name: "env" } }, { secretRef: { name: "env" } }];
  const template = { metadata: { labels }, spec: { containers: [{ ...containers[0], envFrom }] } };
  const workload = {
    ...deployment(inNamespace, "app", 1),
    spec: { replicas: 1, selector: { matchLabels: labels }, template },
  };
  const rules = [
    policy(inNamespace, { resourceSelectors: [{ kind: "Deployment" }], ...only("member-1", "member-2") }),
    override(inNamespace, [{ clusters: ["member-2"], image: { registry: "mirror.test" } }]),
  ];
  const followers = [configMap(inNamespace, "env", { A: "1" }), secret(inNamespace, "env", "hunter2")];
  return { workload, rules, followers, all: [namespace(inNamespace), ...rules, ...followers, workload] };
}
export const led = leaderIn("led");
/** Its rules are deleted before the backup. */
export const frozen = leaderIn("frozen");

/** Its policy is edited before the backup, and the edit waits for the Secret to change. */
export const deferred = secret("deferred", "key", "hunter2");
export const deferredTo = (member: string) =>
  policy("deferred", { applyPolicy: "ApplyLater", ...only(member) });

export const foundations = [
  namespace("estate"),
  crd,
  widgetType,
  ...led.all,
  ...frozen.all,
  namespace("deferred"),
  deferredTo("member-1"),
  deferred,
  policy("estate", weighted({ "member-1": 3, "member-2": 1, "member-3": 1 })),
  clusterPolicy("estate", [{ name: crd.metadata.name }, { name: reader.metadata.name }]),
];

export const propagated = [
  web,
  db,
  job,
  service,
  widget,
  nextLine,
  reader,
  secret("estate", "db", "hunter2"),
  object("v1", "PersistentVolumeClaim", "data", {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  }),
  object("v1", "Pod", "bare", { spec: { containers } }),
  object("v1", "ServiceAccount", "app", {}),
  object(RBAC, "RoleBinding", "app", {
    subjects: [{ kind: "ServiceAccount", namespace: "estate", name: "app" }],
    roleRef: { kind: "ClusterRole", name: reader.metadata.name },
  }),
];
