import type { KubeObject } from "@skerry/kube";
import type { Part, Spread } from "../interpreter.ts";

/** A copy that is up to date. Its generation is 7, and the hub's object's is 2. */
export const saying = (status: unknown, more: Partial<Part> = {}): Omit<Part, "name"> => ({
  state: "Applied",
  isCurrent: true,
  generation: 7,
  replicas: undefined,
  status,
  ...more,
});

export const SILENT = saying(undefined, { state: "Unreachable", message: "it is down", isCurrent: false });

export const onHub = (spec: unknown, status?: unknown): KubeObject => ({
  apiVersion: "example.test/v1",
  kind: "Widget",
  metadata: { name: "w", uid: "u", resourceVersion: "1", generation: 2 },
  spec,
  status,
});

/** The members are named m0, m1 and so on. */
export const across = (parts: readonly Omit<Part, "name">[], now = new Date(0)): Spread => ({
  parts: parts.map((part, index) => ({ ...part, name: `m${index}` })),
  size: { asked: 1, total: 1 },
  now,
});
