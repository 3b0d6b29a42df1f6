import { valueAt } from "./json.ts";

const QUANTITY = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|[eE]([+-]?\d+)|([numkMGTPE]))?$/;
const BINARY_PREFIXES = "KMGTPE";
const POWERS_OF_TEN: Readonly<Record<string, number>> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};
/** Kubernetes counts in 64 bits. */
const LARGEST = 2 ** 63;
/** Kubernetes rounds anything finer up to a billionth. */
const FINEST = 9;

/** In whole units. Undefined for anything that an API server would refuse. */
export function parseQuantity(value: unknown): number | undefined {
  const billionths = countParts(value, FINEST);
  return billionths === undefined ? undefined : bounded(Number(`${billionths}e-${FINEST}`));
}

/** In whole parts of 10^-decimals, rounded away from zero as Kubernetes does. */
export function parseRounded(value: unknown, decimals: number): number | undefined {
  const parts = countParts(value, decimals);
  return parts === undefined ? undefined : bounded(Number(parts));
}

/** In integers throughout, since rounding up would turn any error of floating point into a whole part. */
function countParts(value: unknown, decimals: number): bigint | undefined {
  const given = valueAt(value, "$int64") ?? value;
  const match =
    (typeof given === "string" || typeof given === "number") && QUANTITY.exec(String(given).trim());
  if (!match) return undefined;

  const [, sign, whole = "", fraction = "", binary, exponent, prefix = ""] = match;
  const digits = BigInt(whole + fraction) << BigInt(binary ? 10 * (BINARY_PREFIXES.indexOf(binary) + 1) : 0);
  const power = Number(exponent ?? POWERS_OF_TEN[prefix] ?? 0) + decimals - fraction.length;
  // A larger power changes no result, and 1e999999999 would take for ever.
  const scale = 10n ** BigInt(Math.min(Math.abs(power), whole.length + fraction.length + 30));
  const parts = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === "-" ? -parts : parts;
}

const bounded = (amount: number) => Math.max(-LARGEST, Math.min(LARGEST, amount));

/** A whole number, with the largest suffix that keeps it exact: `192Gi`, `500M`. */
export function formatBytes(bytes: number): string {
  const whole = BigInt(bytes);
  if (whole === 0n) return "0";
  const exact = (base: bigint, suffixes: readonly string[]) => {
    const index = suffixes.findLastIndex((_, power) => whole % base ** BigInt(power) === 0n);
    return `${whole / base ** BigInt(index)}${suffixes[index]}`;
  };
  const binary = exact(1024n, ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]);
  const decimal = exact(1000n, ["", "k", "M", "G", "T", "P", "E"]);
  return Math.abs(Number.parseInt(decimal)) < Math.abs(Number.parseInt(binary)) ? decimal : binary;
}
