import * as z from "zod";
import { rules } from "../definition.ts";

const NAME = "[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?";
export const LabelKey = z
  .string()
  .max(317)
  .regex(new RegExp(`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?${NAME}$`));
const Value = z
  .string()
  .max(63)
  .regex(new RegExp(`^(${NAME})?$`));

const Requirement = z
  .object({
    key: LabelKey.describe("The label to look at."),
    operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]).describe("How to judge it."),
    values: z.array(Value).max(256).optional().describe("The values, for In and NotIn."),
  })
  .meta(
    rules({
      rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
      message: "In and NotIn need values, and Exists and DoesNotExist take none",
      fieldPath: ".values",
    }),
  );

export const LabelSelector = z.object({
  matchLabels: z.record(z.string(), Value).optional().describe("Labels that must have these values."),
  matchExpressions: z.array(Requirement).max(32).optional().describe("Requirements that must all hold."),
});
