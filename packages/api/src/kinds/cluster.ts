import type { Ref } from "@skerry/kube";
import * as z from "zod";
import { conditionOf, Conditions } from "../condition.ts";
import { conditionColumn, define, objectWith } from "../definition.ts";
import { SYSTEM_NAMESPACE } from "../names.ts";

const Spec = z
  .object({
    id: z.string().optional().describe("The UID of the member's kube-system namespace."),
    credentialSecret: z
      .string()
      .optional()
      .describe(`The Secret in ${SYSTEM_NAMESPACE} that holds the member's address and credential.`),
    sealingKey: z
      .string()
      .optional()
      .describe("The public key that Secrets are sealed to on their way to the member, in PEM."),
  })
  .describe("How to reach the member. `skerry join` writes it.");

const Status = z
  .object({
    kubernetesVersion: z.string().optional().describe("The version of the member's API server."),
    conditions: Conditions.optional().describe(
      "Ready: the member answers, and is still the one that joined.",
    ),
  })
  .describe("The member's health.");

export const Cluster = objectWith(Spec, Status);
export type Cluster = z.infer<typeof Cluster>;

export const clusters = define({
  kind: "Cluster",
  plural: "clusters",
  namespaced: false,
  description: "A member of the fleet. Policies choose members by its name and labels.",
  spec: Spec,
  status: Status,
  columns: [
    conditionColumn("Ready", "Ready", "status"),
    conditionColumn("Reason", "Ready", "reason"),
    { name: "Version", type: "string", jsonPath: ".status.kubernetesVersion" },
    { ...conditionColumn("Message", "Ready", "message"), priority: 1 },
  ],
  rule: {
    rule: "size(self.metadata.name) <= 63 && !self.metadata.name.contains('.')",
    message: "a member's name has at most 63 characters and no dot",
  },
});

export const clusterRef = (name: string): Ref => ({
  apiVersion: clusters.apiVersion,
  kind: clusters.kind,
  name,
});

/** Judged not to be Ready. A member that has only just joined has not been judged, and is not away. */
export function isAway(cluster: Cluster): boolean {
  const ready = conditionOf(cluster.status?.conditions, "Ready");
  return ready !== undefined && ready.status !== "True";
}
