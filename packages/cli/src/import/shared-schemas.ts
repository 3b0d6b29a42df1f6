/** Kubernetes' own types, as both peers use them. An empty string is how Go writes one that is absent. */
import * as z from "zod";

export const Text = z
  .string()
  .transform((text) => text || undefined)
  .optional();
export const Strings = z.array(z.string()).default([]);
export const StringMap = z.record(z.string(), z.string());
export const Count = z.int().min(0);
export const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);

export const requirementWith = <const Operator extends string>(...operators: [Operator, ...Operator[]]) =>
  z.object({ key: z.string(), operator: z.enum(operators), values: z.array(z.string()).optional() });

export const LabelSelector = z.object({
  matchLabels: StringMap.optional(),
  matchExpressions: z.array(requirementWith("In", "NotIn", "Exists", "DoesNotExist")).optional(),
});

export const Toleration = z.object({
  key: Text,
  operator: Text.pipe(z.enum(["Equal", "Exists"]).optional()).optional(),
  value: Text,
  effect: Text.pipe(z.enum(["NoSchedule", "PreferNoSchedule", "NoExecute"]).optional()).optional(),
  tolerationSeconds: z.int().optional(),
});
export type Toleration = z.infer<typeof Toleration>;
