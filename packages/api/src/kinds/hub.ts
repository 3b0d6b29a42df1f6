import type { Ref } from "@skerry/kube";
import * as z from "zod";
import { conditionOf, Conditions } from "../condition.ts";
import { conditionColumn, define, objectWith } from "../definition.ts";
import { API_VERSION } from "../names.ts";

export const HUB: Ref = { apiVersion: API_VERSION, kind: "Hub", name: "hub" };

const Spec = z
  .object({
    id: z
      .string()
      .regex(/^[a-z0-9]{8,63}$/)
      .describe("Names this hub in the marks on its copies. It outlives a restore."),
    epoch: z.int().min(1).describe("The first part of every version. `skerry approve` raises it."),
    systemUid: z.string().describe("The UID that kube-system had when the hub was last known to be itself."),
  })
  .describe("The identity. `skerry init` and `skerry approve` write it.");

const Status = z
  .object({
    conditions: Conditions.optional().describe(
      "Restored: the hub has gone back in time, and nothing is written until `skerry approve`.",
    ),
  })
  .describe("Whether the hub can be trusted.");

export const Hub = objectWith(Spec, Status);
export type Hub = z.infer<typeof Hub>;

export const hubs = define({
  kind: "Hub",
  plural: "hubs",
  namespaced: false,
  description: "The identity of this hub. A backup must include it.",
  spec: Spec,
  status: Status,
  columns: [
    { name: "ID", type: "string", jsonPath: ".spec.id" },
    { name: "Epoch", type: "integer", jsonPath: ".spec.epoch" },
    conditionColumn("Restored", "Restored", "status"),
    conditionColumn("Message", "Restored", "message"),
  ],
  rule: { rule: `self.metadata.name == '${HUB.name}'`, message: `the only Hub is named ${HUB.name}` },
});

/** Why the hub is on record as restored. Approval changes the spec, which outdates the record. */
export function recordedRestore(hub: Hub): string | undefined {
  const restored = conditionOf(hub.status?.conditions, "Restored");
  const current = restored?.status === "True" && restored.observedGeneration === hub.metadata.generation;
  return current ? restored.message : undefined;
}
