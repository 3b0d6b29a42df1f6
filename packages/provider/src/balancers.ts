import * as z from "zod";
import type { CloudNode } from "./machines.ts";

const Port = z.object({
  name: z.string().optional(),
  protocol: z.enum(["TCP", "UDP", "SCTP"]).default("TCP"),
  appProtocol: z.string().optional(),
  port: z.int(),
  nodePort: z.int().optional(),
});
export type Port = z.infer<typeof Port>;

const Strings = z.record(z.string(), z.string()).default({});

/** A Service that has a load balancer, or is to have one. */
export const Exposed = z.object({
  metadata: z.object({
    namespace: z.string(),
    name: z.string(),
    uid: z.string(),
    labels: Strings,
    annotations: Strings,
  }),
  spec: z.object({
    ports: z.array(Port).default([]),
    ipFamilies: z.array(z.enum(["IPv4", "IPv6"])).default(["IPv4"]),
    sessionAffinity: z.string().optional(),
    healthCheckNodePort: z.int().optional(),
    loadBalancerIP: z.string().optional(),
    loadBalancerSourceRanges: z.array(z.string()).default([]),
  }),
  namespaceLabels: Strings,
  /** Those that its status shows. */
  addresses: z.array(z.string()).default([]),
  /** As its last outcome gave them. Whoever may write the Service can change them. */
  addressGroups: z.array(z.string()).default([]),
  /** It is known never to have been served. An empty status is no proof of that, since a restore can empty it. */
  isNew: z.boolean().default(false),
  /** False once it is deleted or has another type. */
  isWanted: z.boolean().default(true),
});
export type Exposed = z.infer<typeof Exposed>;

export interface BalancerOrder {
  /** Oldest first, since the older of two keeps what both ask for. What others have is left alone. */
  readonly services: readonly Exposed[];
  /** All of them. */
  readonly nodes: readonly CloudNode[];
}

/** With neither a failure nor addresses, nothing of the Service is left in the cloud. */
export interface Outcome {
  /** Where it is reached now. A later step may still have failed. */
  readonly addresses: readonly string[] | undefined;
  /** Where it has addresses outside the cluster's own group, in the cloud's words. They are to be kept with the Service. */
  readonly addressGroups: readonly string[];
  readonly failure: Error | undefined;
  readonly warnings: readonly string[];
}

export interface Balancers {
  /** How often to look for drift. */
  readonly resyncMs: number;
  /** By the Services' UIDs. */
  sync(order: BalancerOrder, signal: AbortSignal): Promise<Map<string, Outcome>>;
}
