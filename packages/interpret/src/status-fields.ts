/** Reading a status of any kind. An API server leaves zeros and empty lists out. */
import { valueAt } from "@skerry/kube";
import * as z from "zod";
import type { Report } from "./interpreter.ts";

const Conditions = z
  .array(
    z.object({
      type: z.string(),
      status: z.string(),
      reason: z.string().default(""),
      message: z.string().default(""),
    }),
  )
  .catch([]);

export const conditionIn = (status: unknown, type: string) =>
  Conditions.parse(valueAt(status, "conditions")).find((condition) => condition.type === type);

export const holdsIn = (status: unknown, type: string): boolean =>
  conditionIn(status, type)?.status === "True";

export function countIn(status: unknown, ...path: readonly string[]): number {
  const count = valueAt(status, ...path);
  return typeof count === "number" ? count : 0;
}

/** The member's controller has seen the copy as it is now. */
export const isObserved = ({ status, generation = 1 }: Report): boolean =>
  countIn(status, "observedGeneration") >= generation;
