import { isRecord } from "@skerry/kube";

export const MIB = 1024 * 1024;
/** The largest request that an API server reads. */
const MAX_BYTES = 3 * MIB;
/** Far beyond any real object, and far short of the stack. */
export const MAX_DEPTH = 200;

export function checkSize(bytes: number): void {
  if (bytes > MAX_BYTES) throw new Error("the result would be larger than 3 MiB, which no member accepts");
}

/** About its length as JSON. It throws as soon as that is too much, however much more there is. */
export function sizeOf(document: unknown): number {
  let bytes = 0;
  function measure(value: unknown, depth: number): void {
    if (depth > MAX_DEPTH) throw new Error(`the result would be more than ${MAX_DEPTH} levels deep`);
    if (Array.isArray(value)) {
      bytes += 2;
      for (const item of value) measure(item, depth + 1);
    } else if (isRecord(value)) {
      bytes += 2;
      for (const part of Object.entries(value).flat()) measure(part, depth + 1);
    } else {
      bytes += Buffer.byteLength(JSON.stringify(value) ?? "") + 1;
    }
    checkSize(bytes);
  }
  measure(document, 0);
  return bytes;
}
