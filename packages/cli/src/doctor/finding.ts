import { countOf } from "@skerry/kube";

export type Area = "hub" | "bus" | "services" | "members" | "credentials" | "versions";

export type Finding = { readonly area: Area; readonly message: string } & (
  | { readonly verdict: "ok" }
  | { readonly verdict: "warning" | "failure" | "unknown"; readonly nextStep: string }
);

export function findingsIn(area: Area) {
  const toMend =
    (verdict: "warning" | "failure" | "unknown") =>
    (message: string, nextStep: string): Finding => ({ area, verdict, message, nextStep });
  return {
    ok: (message: string): Finding => ({ area, verdict: "ok", message }),
    warning: toMend("warning"),
    failure: toMend("failure"),
    unknown: toMend("unknown"),
  };
}

/** What was asked for, or why it could not be had. */
export type Seen<Value> =
  | { readonly value: Value }
  | {
      readonly value?: undefined;
      readonly cause: string;
      readonly nextStep: string;
      readonly isForbidden: boolean;
    };

/** A right that the caller lacks says nothing of the fleet. */
export function unseen(area: Area, what: string, seen: Seen<unknown>): Finding[] {
  if (!("cause" in seen)) return [];
  const { unknown, failure } = findingsIn(area);
  return seen.isForbidden
    ? [unknown(`you may not read ${what}`, "Ask an administrator of the hub to run `skerry doctor`.")]
    : [failure(`cannot read ${what}: ${seen.cause}`, seen.nextStep)];
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function spanText(ms: number): string {
  const [unit, size] = UNITS.find(([, length]) => ms >= 2 * length) ?? ["second", 1000];
  return countOf(Math.floor(ms / size), unit);
}
