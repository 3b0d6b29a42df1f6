/** The console's page has this file in its bundle, so it imports only types. */
import type { Kind, Ref } from "./object.ts";

/** The API group, which is empty for the core kinds. */
export const groupOf = (apiVersion: string): string =>
  apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

/** A kind whatever its version, as kubectl writes it: `Deployment.apps`, `Secret`. */
export function groupKindOf({ apiVersion, kind }: Kind): string {
  const group = groupOf(apiVersion);
  return group ? `${kind}.${group}` : kind;
}

/** One object's identity in any cluster and version: `Deployment.apps/shop/web`. No name holds a slash. */
export const keyOf = (ref: Ref): string => `${groupKindOf(ref)}/${ref.namespace ?? ""}/${ref.name}`;

export function splitKey(key: string): { groupKind: string; namespace: string; name: string } {
  // Every queue asks this of every key, and `split` takes several times as long.
  const first = endOfPart(key, 0);
  const second = endOfPart(key, first + 1);
  const name = key.slice(second + 1, endOfPart(key, second + 1));
  return { groupKind: key.slice(0, first), namespace: key.slice(first + 1, second), name };
}

function endOfPart(key: string, from: number): number {
  const slash = key.indexOf("/", from);
  return slash < 0 ? key.length : slash;
}
