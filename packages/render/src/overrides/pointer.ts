/** JSON pointers (RFC 6901), which reach only what the JSON itself holds. */
import { isRecord, valueAt } from "@skerry/kube";

export function keysOf(pointer: string): string[] {
  if (!/^(\/|$)/.test(pointer) || /~(?![01])/.test(pointer)) {
    throw new Error("a pointer starts with /, and has ~1 for a slash in a key and ~0 for a tilde");
  }
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export const pointerOf = (keys: readonly string[]): string =>
  keys.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

export const isIndex = (key: string): boolean => /^(0|[1-9]\d*)$/.test(key);

/** The digits of a 64-bit integer, which is held as an object and is a number all the same. */
export function digitsOf(value: unknown): string | undefined {
  const digits = valueAt(value, "$int64");
  return typeof digits === "string" && /^-?\d+$/.test(digits) ? digits : undefined;
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && digitsOf(value) === undefined;

/** Throws with the first step of the way that is not there. */
export function resolve(document: unknown, keys: readonly string[]): unknown {
  let value = document;
  for (const [depth, key] of keys.entries()) {
    if (Array.isArray(value)) value = isIndex(key) ? value[Number(key)] : undefined;
    else value = isObject(value) ? valueAt(value, key) : undefined;
    if (value === undefined) throw new Error(`${pointerOf(keys.slice(0, depth + 1))} does not exist`);
  }
  return value;
}
