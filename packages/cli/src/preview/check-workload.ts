import { isJob } from "@skerry/api";
import { builtInTypes } from "@skerry/interpret";
import { parseQuantity } from "@skerry/kube";
import * as z from "zod";
import { parseAt } from "../manifests/field-error.ts";
import type { Document } from "../manifests/read.ts";

const Count = z.int32("must be a whole number, without quotes").min(0, "must not be negative").optional();

const Quantities = z
  .record(
    z.string(),
    z
      .unknown()
      .refine((value) => (parseQuantity(value) ?? -1) >= 0, "must be a quantity, such as 500m, 0.5 or 2Gi"),
  )
  .optional();

const Resources = z.object({ requests: Quantities, limits: Quantities }).optional();
const Containers = z.array(z.object({ resources: Resources })).optional();
const PodSpec = z.object({
  containers: Containers,
  initContainers: Containers,
  resources: Resources,
  overhead: Quantities,
  tolerations: z.array(z.object({})).optional(),
  affinity: z.object({ nodeAffinity: z.object({}).optional() }).optional(),
  nodeSelector: z.record(z.string(), z.string("must be a string: put it in quotes")).optional(),
});

/** Refuses what the hub would, among the fields that a decision reads. It would otherwise pass for zero. */
export function checkWorkload(document: Document): void {
  const { manifest } = document;
  const { podSpec: path, replicas } = builtInTypes.of(manifest);
  if (!path) return;
  const counts = isJob(manifest)
    ? { parallelism: Count, completions: Count }
    : replicas === undefined
      ? {}
      : { replicas: Count };
  const pod = path.reduceRight<z.ZodType>((inner, key) => z.object({ [key]: inner.optional() }), PodSpec);
  for (const schema of [z.object({ spec: z.object(counts).optional() }), pod])
    parseAt(document, manifest, schema, "Correct it.");
}
