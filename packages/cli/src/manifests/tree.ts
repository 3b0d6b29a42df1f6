import type { Scalar } from "./scalar.ts";

/** A value that remembers its line. The line of a field is that of its key. */
export interface Tree {
  readonly line: number;
  readonly value: Scalar | readonly Tree[] | Fields;
}

export type Fields = ReadonlyMap<string, Tree>;

export const isList = (value: Tree["value"] | undefined): value is readonly Tree[] => Array.isArray(value);
export const isFields = (value: Tree["value"] | undefined): value is Fields => value instanceof Map;

export function childOf({ value }: Tree, key: PropertyKey): Tree | undefined {
  if (isList(value)) return typeof key === "number" ? value[key] : undefined;
  return isFields(value) ? value.get(String(key)) : undefined;
}

/** The line of the value at a path, or of the nearest one above it. */
export function lineOf(tree: Tree, [key, ...rest]: readonly PropertyKey[]): number {
  const child = key === undefined ? undefined : childOf(tree, key);
  return child ? lineOf(child, rest) : tree.line;
}

/** Plain JSON. A field that is null is left out, as an API server would leave it out. */
export function jsonOf({ value }: Tree): unknown {
  if (isList(value)) return value.map(jsonOf);
  if (!isFields(value)) return value;
  const present = [...value].filter(([, field]) => field.value !== null);
  return Object.fromEntries(present.map(([key, field]) => [key, jsonOf(field)]));
}
