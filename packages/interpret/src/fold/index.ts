import type { Refine, Spread } from "../interpreter.ts";
import type { Reading } from "../reading.ts";

/** The hub's status for an object of any kind. Undefined if the kind has none that Skerry writes. */
export function foldStatus({ object, type }: Reading, spread: Spread): ReturnType<Refine> | undefined {
  const status = type.fold?.(object, spread);
  return status && (type.refine?.(status, object, spread) ?? { status });
}
