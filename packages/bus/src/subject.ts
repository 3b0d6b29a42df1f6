import { digestOf } from "@skerry/kube";

/** Fixed for good: it is part of every stored subject. */
const PARTITIONS = 64;
/** Keeps a whole subject well under the broker's control line of 4 KiB. */
const MAX_TOKEN = 300;

/**
 * The token by which replicas can share keys, since a consumer has only one filter. A namespace
 * keeps together, and all that is in none is `fleet`.
 */
export function partitionOf(namespace: string): string {
  return namespace ? `p${Number.parseInt(digestOf(namespace).slice(0, 8), 16) % PARTITIONS}` : "fleet";
}

/** Any text as one token. No two texts share one, and none is a wildcard or begins with `~`. */
export function tokenOf(text: string): string {
  const escaped = text.replaceAll(/[^A-Za-z0-9-]/g, (unit) => `_${unit.charCodeAt(0).toString(16)}_`);
  return escaped.length > MAX_TOKEN ? `__${digestOf(text)}` : escaped || "_";
}

/** A key that names an object ends in `namespace/name`. Every other key belongs to the whole fleet. */
export function subjectOf(prefix: string, key: string): string {
  const parts = key.split("/");
  const namespace = parts.length >= 3 ? (parts.at(-2) ?? "") : "";
  return [prefix, partitionOf(namespace), ...parts.map(tokenOf)].join(".");
}
