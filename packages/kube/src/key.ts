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
  const [groupKind = "", namespace = "", name = ""] = key.split("/");
  return { groupKind, namespace, name };
}
