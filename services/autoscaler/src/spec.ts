/** What is read of an `autoscaling/v2` HPA's spec. The API server has validated and defaulted it. */
import type { Gauge } from "@skerry/bus";
import { amountIn, amountsOf, parseQuantity } from "@skerry/kube";
import * as z from "zod";

export interface ResourceMetric {
  readonly gauge: Gauge;
  /** A percentage of the pods' requests, or an amount for each pod. */
  readonly unit: "utilization" | "amount";
  readonly target: number;
}

export type Metric = ResourceMetric | { readonly unsupported: string };

const Source = z.object({
  name: z.string(),
  container: z.string().optional(),
  target: z.object({ averageUtilization: z.int().optional(), averageValue: z.unknown().optional() }),
});

const Metric = z
  .object({ type: z.string(), resource: Source.optional(), containerResource: Source.optional() })
  .transform(({ type, resource, containerResource }): Metric => {
    const source = resource ?? containerResource;
    if (!source) {
      const cure = "use Resource or ContainerResource, or send the HPA to the members";
      return { unsupported: `metrics of type ${type} are not supported on the hub: ${cure}` };
    }

    const { name, container, target } = source;
    const gauge = { resource: name, container };
    const amount = amountIn(amountsOf({ [name]: target.averageValue }), name);
    if (amount > 0) return { gauge, unit: "amount", target: amount };
    if (target.averageUtilization) return { gauge, unit: "utilization", target: target.averageUtilization };
    return { unsupported: `the target for ${name} has neither averageUtilization nor averageValue` };
  });

const DEFAULT_TOLERANCE = 0.1;

const rules = (windowSeconds: number) =>
  z
    .object({
      stabilizationWindowSeconds: z.int().default(windowSeconds),
      selectPolicy: z.enum(["Max", "Min", "Disabled"]).default("Max"),
      /** Absent only where the HPA has no `behavior` at all. */
      policies: z
        .array(z.object({ type: z.enum(["Pods", "Percent"]), value: z.int(), periodSeconds: z.int() }))
        .optional(),
      tolerance: z
        .unknown()
        .optional()
        .transform((given) => parseQuantity(given) ?? DEFAULT_TOLERANCE),
    })
    .prefault({});

export const Spec = z.object({
  scaleTargetRef: z.object({ apiVersion: z.string().default("v1"), kind: z.string(), name: z.string() }),
  // Resource metrics could never bring a workload back from no pods.
  minReplicas: z
    .int()
    .default(1)
    .transform((least) => Math.max(1, least)),
  maxReplicas: z.int(),
  metrics: z.array(Metric).default([]),
  behavior: z.object({ scaleUp: rules(0), scaleDown: rules(300) }).prefault({}),
});
export type Spec = z.infer<typeof Spec>;
export type Behavior = Spec["behavior"];

export const isSupported = (metric: Metric): metric is ResourceMetric => "gauge" in metric;

export const describeGauge = ({ resource, container }: Gauge): string =>
  container ? `${resource} of the container ${container}` : resource;
