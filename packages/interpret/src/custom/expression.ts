import { messageOf } from "@skerry/kube";
import type * as z from "zod";
import { compile } from "../cel.ts";

export type Expression<Value> = (variables: Readonly<Record<string, unknown>>) => Value;

/**
 * One field of a ResourceType. Its errors name the field.
 *
 * @param expected What it must give, and the words for that.
 */
export function expressionAt<Value>(
  field: string,
  text: string,
  expected: z.ZodType<Value>,
): Expression<Value> {
  const failing = <Result>(work: () => Result): Result => {
    try {
      return work();
    } catch (cause) {
      throw new Error(`${field}: ${messageOf(cause).slice(0, 300)}`, { cause });
    }
  };
  const program = failing(() => compile(text));
  return (variables) =>
    failing(() => {
      const result = expected.safeParse(program(variables));
      if (!result.success) throw new Error(`it must give ${expected.description}`);
      return result.data;
    });
}
