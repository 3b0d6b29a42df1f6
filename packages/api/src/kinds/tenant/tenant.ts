import type { Ref } from "@skerry/kube";
import * as z from "zod";
import { Conditions } from "../../condition.ts";
import { conditionColumn, define, objectWith, shortName } from "../../definition.ts";
import { GROUP, hashedName } from "../../names.ts";
import { SnapshotName, TenantSpec } from "./spec.ts";

/** On all that is made for a tenant: in its host, on the hub and in the tenant itself. Its value is `tenantIdOf`. */
export const TENANT_LABEL = `${GROUP}/tenant`;

/** Keeps a tenant until all is returned, and a Machine until it is back in its host. */
export const TENANCY_FINALIZER = `${GROUP}/tenancy`;

/** The type of the Secret with a tenant's kubeconfig. No policy can send it to a member. */
export const KUBECONFIG_SECRET = `${GROUP}/tenant-kubeconfig`;

export const TenantName = z.object({
  namespace: z.string().describe("The TenantCluster's namespace."),
  name: z.string().describe("Its name."),
});
export type TenantName = z.infer<typeof TenantName>;

type Named = { readonly namespace?: string | undefined; readonly name: string };

/** Also the name of its namespace in the host. It holds no UID, and so stays the same when a hub is restored. */
export const tenantIdOf = ({ namespace, name }: Named): string =>
  hashedName(`tenant-${name}`, `${namespace}/${name}`, 50);

export const kubeconfigSecretOf = ({ namespace, name }: Named): Ref => ({
  apiVersion: "v1",
  kind: "Secret",
  namespace,
  name: `${name}-kubeconfig`,
});

export const TenantSnapshot = z.object({
  name: SnapshotName.describe("What spec.restore names it by."),
  cause: z.enum(["Asked", "Schedule", "Upgrade"]).describe("Why it is taken."),
  claim: z.string().describe("The claim in the host that holds it, as the file snapshot.db."),
  version: z.string().describe("The version of Kubernetes that wrote it."),
  takenAt: z
    .string()
    .optional()
    .describe(
      "When its Job ended. Absent until then, and until the tenant's API has shown that etcd has its data.",
    ),
});
export type TenantSnapshot = z.infer<typeof TenantSnapshot>;

export const TenantPhase = z.enum([
  "Pending",
  "Provisioning",
  "Ready",
  "Upgrading",
  "Restoring",
  "Degraded",
  "Deleting",
]);
export type TenantPhase = z.infer<typeof TenantPhase>;

const Status = z
  .object({
    observedGeneration: z.int().optional().describe("The generation that was last looked at."),
    phase: TenantPhase.optional().describe(
      "Pending: it cannot begin. Degraded: it has served, and is not Ready.",
    ),
    conditions: Conditions.optional().describe(
      "Ready: the control plane runs, and its API answers the hub. UpToDate: no upgrade, snapshot or restore is due. Machines, AddOns, Joined: those are as asked.",
    ),
    version: z.string().optional().describe("That of its API servers."),
    endpoint: z.string().optional().describe("The URL of its API."),
    namespace: z.string().optional().describe("That of its control plane, in the host."),
    machines: z.int32().optional().describe("How many machines serve it."),
    member: z.string().optional().describe("Its name in the fleet."),
    certificatesExpire: z.string().optional().describe("When the first of its certificates would run out."),
    snapshots: z.array(TenantSnapshot).optional().describe("Oldest first."),
  })
  .describe("How the tenant stands.");
export type TenantStatus = z.infer<typeof Status>;

export const TenantCluster = objectWith(TenantSpec, Status);
export type TenantCluster = z.infer<typeof TenantCluster>;

export const tenantClusters = define({
  kind: "TenantCluster",
  plural: "tenantclusters",
  shortNames: ["tenant", "tenants"],
  namespaced: true,
  description: "A whole Kubernetes for one team, whose control plane runs as pods in a member.",
  spec: TenantSpec,
  status: Status,
  columns: [
    { name: "Host", type: "string", jsonPath: ".spec.host" },
    { name: "Version", type: "string", jsonPath: ".status.version" },
    { name: "Phase", type: "string", jsonPath: ".status.phase" },
    { name: "Machines", type: "integer", jsonPath: ".status.machines" },
    { name: "Endpoint", type: "string", jsonPath: ".status.endpoint" },
    conditionColumn("Message", "Ready", "message"),
  ],
  rule: shortName("a tenant"),
});
