/** Reading a status of any kind. An API server leaves zeros and empty lists out. */
import { isRecord, valueAt } from "@skerry/kube";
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

export function textIn(status: unknown, ...path: readonly string[]): string | undefined {
  const text = valueAt(status, ...path);
  return typeof text === "string" ? text : undefined;
}

/** Without the zeros and empty values that a server may add or drop. Undefined if nothing else is there. */
export function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutBlanks) : undefined;
  if (!isRecord(value)) return value || undefined;
  const fields = Object.entries(value)
    .map(([key, field]) => [key, withoutBlanks(field)])
    .filter(([, field]) => field !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/** The member's controller has seen the copy as it is now. */
export const isObserved = ({ status, generation = 1 }: Report): boolean =>
  countIn(status, "observedGeneration") >= generation;
