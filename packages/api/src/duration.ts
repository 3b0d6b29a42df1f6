import * as z from "zod";

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** As Kubernetes writes them: `90s`, `1h30m`. */
export const Duration = z
  .string()
  .max(32)
  .regex(/^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h))+$/, "must be a duration, such as 90s or 1h30m");

export function millisecondsOf(duration: string): number {
  const parts = [...duration.matchAll(/([\d.]+)(ms|s|m|h)/g)];
  return parts.reduce((total, [, count, unit = ""]) => total + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}
