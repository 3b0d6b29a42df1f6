import * as z from "zod";
import { define, objectWith } from "../definition.ts";
import { ClusterName } from "../names.ts";
import { RemovalAction, RemovalBound, RemovalCause, resourceFields } from "./placement-spec.ts";

const Spec = z
  .object({
    cluster: ClusterName.describe("The member that was away."),
    resource: z
      .object({ ...resourceFields, namespace: z.string().optional().describe("The object's namespace.") })
      .describe("The object that was deleted on the hub."),
    action: RemovalAction,
    cause: RemovalCause,
    notAfter: RemovalBound,
  })
  .describe("What is owed. Only the scheduler writes it.");

export const PendingRemoval = objectWith(Spec, z.never());
export type PendingRemoval = z.infer<typeof PendingRemoval>;

export const pendingRemovals = define({
  kind: "PendingRemoval",
  plural: "pendingremovals",
  namespaced: false,
  description:
    "A removal that is owed to a member which was away. It goes when the member has carried it out; deleting it leaves the copy running.",
  spec: Spec,
  columns: [
    { name: "Member", type: "string", jsonPath: ".spec.cluster" },
    { name: "Action", type: "string", jsonPath: ".spec.action" },
    { name: "Kind", type: "string", jsonPath: ".spec.resource.kind" },
    { name: "Namespace", type: "string", jsonPath: ".spec.resource.namespace" },
    { name: "Object", type: "string", jsonPath: ".spec.resource.name" },
  ],
});
