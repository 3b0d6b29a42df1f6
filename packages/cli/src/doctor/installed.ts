import { isRecord } from "@skerry/kube";

/** Whether a stored object has all that was applied. An API server adds defaults, and drops what is empty. */
export function isContainedIn(wanted: unknown, stored: unknown): boolean {
  if (wanted === undefined) return true;
  if (Array.isArray(wanted)) {
    const items: unknown = stored ?? [];
    return (
      Array.isArray(items) &&
      items.length === wanted.length &&
      wanted.every((item, index) => isContainedIn(item, items[index]))
    );
  }
  if (isRecord(wanted)) {
    const fields = stored ?? {};
    return (
      isRecord(fields) && Object.entries(wanted).every(([key, value]) => isContainedIn(value, fields[key]))
    );
  }
  return wanted === stored || (stored === undefined && (wanted === false || wanted === ""));
}
