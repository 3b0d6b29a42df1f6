/** Paths into an object, written as in a CRD: `.spec.replicas`, `.metadata.labels["a.b/c"]`, `.spec.ports[*].port`. */
import { isRecord, listAt, valueAt, without } from "./json.ts";

/** The step `[*]`: each item of a list. */
const EACH = "*";

export type Path = readonly string[];

const KEY = String.raw`\.[A-Za-z_][-A-Za-z0-9_]*|\["[^"*]+"\]`;

/** A path to one field. */
export const FIELD_PATH = new RegExp(`^(${KEY})+$`);
/** A path that may go through lists. */
export const LIST_PATH = new RegExp(String.raw`^(${KEY})(${KEY}|\[\*\])*$`);

export const parsePath = (text: string): Path =>
  [...text.matchAll(/\.([^.[]+)|\["([^"]+)"\]|\[\*\]/g)].map(([, plain, quoted]) => plain ?? quoted ?? EACH);

/** Every value that the path leads to. */
export function valuesAt(document: unknown, [step, ...rest]: Path): unknown[] {
  if (document === undefined || document === null) return [];
  if (step === undefined) return [document];
  if (step !== EACH) return valuesAt(valueAt(document, step), rest);
  return Array.isArray(document) ? document.flatMap((item) => valuesAt(item, rest)) : [];
}

/** A copy with one field set. What is not on the way there is shared. */
export function withValueAt<Document extends object>(
  document: Document,
  [step, ...rest]: Path,
  value: unknown,
): Document {
  if (step === undefined) return document;
  const inner = valueAt(document, step);
  return {
    ...document,
    [step]: rest.length > 0 ? withValueAt(isRecord(inner) ? inner : {}, rest, value) : value,
  };
}

/**
 * A copy in which each value that the path leads to is replaced, or removed by undefined. `change` is also
 * given the value's counterpart in `other`. Items of two lists are paired by their `name`, or else by
 * their place, and given an `other`, one without a partner stays as it is.
 */
export function mapAt<Document>(
  document: Document,
  path: Path,
  change: (value: unknown, counterpart: unknown) => unknown,
  other?: unknown,
): Document {
  const walk = (value: unknown, counterpart: unknown, [step, ...rest]: Path): unknown => {
    if (step === undefined) return change(value, counterpart);
    if (step === EACH) {
      if (!Array.isArray(value)) return value;
      return value.map((item: unknown, index) => {
        const partner = partnerOf(item, index, listAt(counterpart));
        return other !== undefined && partner === undefined ? item : walk(item, partner, rest);
      });
    }
    const inner = valueAt(value, step);
    if (!isRecord(value) || inner === undefined) return value;
    const changed = walk(inner, valueAt(counterpart, step), rest);
    return changed === undefined ? without(value, step) : { ...value, [step]: changed };
  };
  return walk(document, other, path) as Document;
}

function partnerOf(item: unknown, index: number, others: readonly unknown[]): unknown {
  const name = valueAt(item, "name");
  return name === undefined ? others[index] : others.find((other) => valueAt(other, "name") === name);
}
