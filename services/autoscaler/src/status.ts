import { dateFindings, type Finding } from "@skerry/api";
import { amountIn, amountsOf, listAt, quantitiesOf, sameJson, valueAt } from "@skerry/kube";
import * as z from "zod";
import type { Reading } from "./propose.ts";
import { isSupported, type Metric } from "./spec.ts";

/** A reading is news when it has moved by this part of its target, or of its last value if that is more. */
const NEWS = 0.05;

/** All of an HPA's status but its metrics. The server leaves out a count of 0. */
export const Stored = z
  .object({
    observedGeneration: z.int().optional(),
    lastScaleTime: z.string().optional(),
    currentReplicas: z.int().default(0),
    desiredReplicas: z.int().default(0),
    conditions: z
      .array(
        z.object({
          type: z.string(),
          status: z.enum(["True", "False", "Unknown"]).catch("Unknown"),
          reason: z.string().default(""),
          message: z.string().default(""),
          lastTransitionTime: z.string().catch(new Date(0).toISOString()),
        }),
      )
      .default([]),
  })
  .prefault({});

export interface Account {
  readonly observedGeneration: number | undefined;
  readonly lastScaleTime: string | undefined;
  readonly currentReplicas: number;
  readonly desiredReplicas: number;
  readonly findings: readonly Finding[];
  readonly readings: readonly (Reading | undefined)[];
}

/** The status to write, or undefined if the stored one says much the same. */
export function nextStatus(
  stored: unknown,
  metrics: readonly Metric[],
  { findings, readings, ...account }: Account,
  now: Date,
): object | undefined {
  const before = Stored.parse(stored);
  const after = {
    ...account,
    lastScaleTime: account.lastScaleTime ?? before.lastScaleTime,
    conditions: dateFindings(findings, before.conditions, now),
  };
  const shown = listAt(stored, "currentMetrics");
  const isShown = metrics.every((metric, i) => saysMuchTheSame(shown[i], metric, readings[i]));
  if (sameJson(before, after) && isShown && shown.length === metrics.length) return undefined;
  return { ...after, currentMetrics: metrics.map((metric, i) => entryOf(metric, readings[i])) };
}

/** kubectl pairs entries with the spec's metrics by position, so Kubernetes leaves a blank for one without a value. */
function entryOf(metric: Metric, reading: Reading | undefined): object {
  if (!reading || !isSupported(metric)) return { type: "" };
  const { resource: name, container } = metric.gauge;
  const averageValue = quantitiesOf({ [name]: reading.amount })[name];
  const current = { averageValue, averageUtilization: reading.utilization };
  return container
    ? { type: "ContainerResource", containerResource: { name, container, current } }
    : { type: "Resource", resource: { name, current } };
}

function saysMuchTheSame(entry: unknown, metric: Metric, reading: Reading | undefined): boolean {
  const source = valueAt(entry, "resource") ?? valueAt(entry, "containerResource");
  if (!reading || !isSupported(metric)) return source === undefined;

  const { resource, container } = metric.gauge;
  if (valueAt(source, "name") !== resource || valueAt(source, "container") !== container) return false;
  const was =
    metric.unit === "utilization"
      ? Number(valueAt(source, "current", "averageUtilization"))
      : amountIn(amountsOf({ [resource]: valueAt(source, "current", "averageValue") }), resource);
  return Math.abs((reading.utilization ?? reading.amount) - was) <= NEWS * Math.max(metric.target, was);
}
