import { keyOf, type KubeObject, type Ref } from "@skerry/kube";
import * as z from "zod";
import { Conditions } from "../condition.ts";
import { type Column, conditionColumn, define, keyedBy, objectWith } from "../definition.ts";
import { ClusterName, GROUP, hashedName, isLegalName } from "../names.ts";
import { schedulingInputsOf } from "../traits.ts";
import { PolicyRules } from "./propagation-policy.ts";

/** Keeps a Placement until its copies are dealt with. The user's own object gets no finalizer. */
export const PLACEMENT_FINALIZER = `${GROUP}/copies`;

export const resourceFields = {
  apiVersion: z.string().describe("The object's group and version."),
  kind: z.string().describe("The object's kind."),
  name: z.string().describe("The object's name."),
};

export const Share = z.object({
  name: ClusterName.describe("The member's name."),
  replicas: z.int32().min(0).optional().describe("The replicas that it runs, for a kind that has any."),
});
export type Share = z.infer<typeof Share>;

export const RemovalAction = z
  .enum(["Delete", "Release"])
  .describe("Delete removes the copy. Release leaves it running and takes Skerry's marks off.");
export type RemovalAction = z.infer<typeof RemovalAction>;

const Withdrawal = z.object({
  cluster: ClusterName.describe("The member's name."),
  action: RemovalAction,
  id: z.string().describe("Tells the member's answer to this withdrawal from its answer to an earlier one."),
});
export type Withdrawal = z.infer<typeof Withdrawal>;

const Shares = z.array(Share).meta(keyedBy("name"));

const Spec = z
  .object({
    resource: z.object(resourceFields).describe("The object that is placed, in the Placement's namespace."),
    policy: z
      .object({
        kind: z.string().describe("The policy's kind."),
        name: z.string().describe("The policy's name."),
        generation: z.int().describe("The policy's generation."),
        rules: PolicyRules.describe("The policy's fields of the same names."),
      })
      .optional()
      .describe("The policy as it was applied. A namespace needs none."),
    inputs: z
      .string()
      .optional()
      .describe("A hash of what the decision read in the object. Nothing is sent while the object differs."),
    clusters: Shares.describe("The members that hold a copy."),
    unplaced: z
      .int32()
      .optional()
      .describe("Replicas that the policy's bounds and weights leave no place for."),
    warnings: z.array(z.string()).optional().describe("Parts of the policy that could not be honoured."),
    frozen: z
      .object({
        reason: z.string().describe("The cause, as one word for programs."),
        message: z.string().describe("The cause, for people."),
      })
      .optional()
      .describe("Why no decision can be made. The copies stay as they are meanwhile."),
    withdrawals: z
      .array(Withdrawal)
      .meta(keyedBy("cluster"))
      .optional()
      .describe("Copies that are to go, until their members confirm it."),
    departed: Shares.optional().describe(
      "Copies left running in members that were unjoined. They count again if the member joins again.",
    ),
  })
  .describe("The decision. Only the scheduler writes it.");
export type PlacementSpec = z.infer<typeof Spec>;

const CopyStatus = z.object({
  name: ClusterName.describe("The member's name."),
  state: z
    .enum([
      "Pending",
      "Applied",
      "Progressing",
      "Ready",
      "Refused",
      "Conflict",
      "Frozen",
      "Unreachable",
      "Removing",
    ])
    .describe("How far the copy has come. A Deployment goes on from Applied to Progressing and Ready."),
  message: z.string().optional().describe("What holds it up, in the member's own words where it gave any."),
});
export type CopyStatus = z.infer<typeof CopyStatus>;

const Status = z
  .object({
    observedGeneration: z.int().optional().describe("The generation of the Placement that this describes."),
    summary: z.string().optional().describe("Each member's share and state, on one line."),
    clusters: z.array(CopyStatus).meta(keyedBy("name")).optional().describe("Each member's copy."),
    conditions: Conditions.optional().describe(
      "Scheduled: a decision was made and places everything. Applied: every member holds what it should.",
    ),
  })
  .describe("What the members made of the decision. Only the status service writes it.");
export type PlacementStatus = z.infer<typeof Status>;

/** A Placement of either scope. */
export const Placement = objectWith(Spec, Status);
export type Placement = z.infer<typeof Placement>;

const columns: Column[] = [
  { name: "Policy", type: "string", jsonPath: ".spec.policy.name" },
  conditionColumn("Scheduled", "Scheduled", "status"),
  conditionColumn("Applied", "Applied", "status"),
  { name: "Members", type: "string", jsonPath: ".status.summary" },
  { ...conditionColumn("Message", "Applied", "message"), priority: 1 },
];

export const placements = define({
  kind: "Placement",
  plural: "placements",
  namespaced: true,
  description: "Where one object runs, and how it fares there. Skerry makes one for each propagated object.",
  spec: Spec,
  status: Status,
  columns,
});

export const clusterPlacements = define({
  ...placements,
  kind: "ClusterPlacement",
  plural: "clusterplacements",
  namespaced: false,
  description: "The Placement of a cluster-scoped object.",
});

/** The namespace is the Placement's own, so that none can speak for an object elsewhere. */
export function sourceRefOf({ metadata: { namespace }, spec: { resource } }: Placement): Ref {
  return namespace ? { ...resource, namespace } : resource;
}

/** The UID of the source that owns the Placement. `--cascade=orphan` takes it away. */
export function ownerUidOf({ metadata, spec: { resource } }: Placement): string | undefined {
  return metadata.ownerReferences?.find(({ kind, name }) => kind === resource.kind && name === resource.name)
    ?.uid;
}

/** Neither is on its way out, and the Placement belongs to this very source. */
export function isTiedTo(placement: Placement, source: KubeObject): boolean {
  return (
    !placement.metadata.deletionTimestamp &&
    !source.metadata.deletionTimestamp &&
    ownerUidOf(placement) === source.metadata.uid
  );
}

/** The scheduler has caught up with the source as it is now. */
export const isDecidedFor = (placement: Placement, source: KubeObject): boolean =>
  isTiedTo(placement, source) && placement.spec.inputs === schedulingInputsOf(source);

/** `web-deployment`, with a hash where that would be too long, illegal, or another object's. */
export function placementRefFor(source: Ref, isTaken: (placement: Ref) => boolean): Ref {
  const { apiVersion, kind } = source.namespace ? placements : clusterPlacements;
  const plain = { ...source, apiVersion, kind, name: `${source.name}-${source.kind.toLowerCase()}` };
  if (isLegalName(plain.name) && !isTaken(plain)) return plain;
  return { ...plain, name: hashedName(plain.name, keyOf(source)) };
}
