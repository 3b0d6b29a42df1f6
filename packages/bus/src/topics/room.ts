import { Taint } from "@skerry/api";
import * as z from "zod";
import { memberTopic } from "../topic.ts";

/** CPU in thousandths, all else in its own unit. `pods` counts pods. */
const Amounts = z.record(z.string(), z.number());

/** Only for a node that is Ready and not cordoned. */
const NodeRoom = z.object({
  type: z.literal("node"),
  name: z.string(),
  labels: z.record(z.string(), z.string()),
  taints: z.array(Taint),
  allocatable: Amounts,
  /** By the pods that are bound to it and have not finished. */
  used: Amounts,
});
export type NodeRoom = z.infer<typeof NodeRoom>;

export const QuotaRoom = z.object({
  type: z.literal("quota"),
  namespace: z.string(),
  /** Hard less used, of what pods consume, by the names `pods`, `requests.<resource>` and `limits.<resource>`. */
  left: Amounts,
  /** `spec.scopes` and `spec.scopeSelector` in one list. All must hold for the quota to count a pod. */
  scopes: z.array(
    z.object({ scopeName: z.string(), operator: z.string(), values: z.array(z.string()).optional() }),
  ),
});
export type QuotaRoom = z.infer<typeof QuotaRoom>;

/** The unfinished pods of a workload that is one of Skerry's copies, or is ordered to be. There is no record while it has none. */
const Tally = z.object({
  type: z.literal("tally"),
  /** Bound to a node, and not terminating. */
  bound: z.int(),
  /** Not terminating, and found unschedulable by the member's scheduler. */
  unschedulable: z.int(),
  /** When the first of those was, in milliseconds since the epoch. */
  stuckSince: z.number().optional(),
  /** What the bound ones use, by node. */
  nodes: z.record(z.string(), Amounts),
});
export type Tally = z.infer<typeof Tally>;

const ServedApi = z.object({ apiVersion: z.string(), kinds: z.array(z.string()) });
export type ServedApi = z.infer<typeof ServedApi>;

/** A group that does not answer keeps its last entries, since an error is no evidence of absence. */
const Apis = z.object({
  type: z.literal("apis"),
  served: z.array(ServedApi),
});

/** Written once nodes, pods and quotas have all been listed, and after each later batch of changes, when the records agree. */
const Counted = z.object({ type: z.literal("counted") });

const RoomRecord = z.discriminatedUnion("type", [NodeRoom, QuotaRoom, Tally, Apis, Counted]);
export type RoomRecord = z.infer<typeof RoomRecord>;

/** From a member's watcher. A node's record is written before the tally of the pods that it counts. */
export const room = memberTopic("from", "room.v1", RoomRecord);

export const roomKeys = {
  counted: "counted",
  apis: "apis",
  node: (name: string) => `node/Node//${name}`,
  quota: (namespace: string, name: string) => `quota/ResourceQuota/${namespace}/${name}`,
  tally: (workload: string) => `tally/${workload}`,
} as const;
