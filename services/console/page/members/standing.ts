import type { Member } from "../api/contract.ts";
import type { Tone } from "../parts/status.tsx";

export function standingOf({ ready }: Member): { tone: Tone; label: string } {
  if (!ready) return { tone: "busy", label: "Joining" };
  return ready.status === "True" ? { tone: "good", label: "Ready" } : { tone: "bad", label: "Not ready" };
}

export const isAway = ({ ready }: Member): boolean => ready !== undefined && ready.status !== "True";

export const labelsOf = ({ labels }: Member): string[] =>
  Object.entries(labels).map(([key, value]) => (value ? `${key}=${value}` : key));
