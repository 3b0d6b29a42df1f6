import { isRecord } from "./json.ts";
import { formatBytes, parseRounded } from "./quantity.ts";

/** Resources as whole numbers: CPU in thousandths, and all else in its own unit. */
export type Amounts = Readonly<Record<string, number>>;

const CPU = /^(?:requests\.|limits\.)?cpu$/;
const BYTES = /^(?:requests\.|limits\.)?(?:memory|storage|ephemeral-storage|hugepages-.+)$/;

/** Reads a ResourceList, and skips what does not parse. */
export function amountsOf(resourceList: unknown): Amounts {
  const amounts: Record<string, number> = {};
  if (!isRecord(resourceList)) return amounts;
  for (const [name, quantity] of Object.entries(resourceList)) {
    const amount = parseRounded(quantity, CPU.test(name) ? 3 : 0);
    if (amount !== undefined && name !== "__proto__") amounts[name] = amount;
  }
  return amounts;
}

/** As a ResourceList, for people to read: `500m`, `48`, `192Gi`. A fraction is dropped. */
export function quantitiesOf(amounts: Amounts): Record<string, string> {
  return Object.fromEntries(
    Object.entries(amounts).map(([name, amount]) => [name, quantityOf(name, Math.trunc(amount))]),
  );
}

function quantityOf(name: string, amount: number): string {
  if (BYTES.test(name)) return formatBytes(amount);
  const whole = BigInt(amount);
  if (!CPU.test(name)) return `${whole}`;
  return whole % 1000n === 0n ? `${whole / 1000n}` : `${whole}m`;
}

/** Zero for a resource that is absent, even one that is named `constructor`. */
export const amountIn = (amounts: Amounts, name: string): number =>
  Object.hasOwn(amounts, name) ? (amounts[name] ?? 0) : 0;

/** `a` plus `times` × `b`. */
export const addAmounts = (a: Amounts, b: Amounts, times = 1): Amounts =>
  merge(a, b, (x, y) => x + times * y);

/** The larger of each resource. */
export const maxAmounts = (a: Amounts, b: Amounts): Amounts => merge(a, b, Math.max);

export const filterAmounts = (amounts: Amounts, keep: (name: string, amount: number) => boolean): Amounts =>
  Object.fromEntries(Object.entries(amounts).filter(([name, amount]) => keep(name, amount)));

export const withoutZeros = (amounts: Amounts): Amounts =>
  filterAmounts(amounts, (_, amount) => amount !== 0);

function merge(a: Amounts, b: Amounts, combine: (x: number, y: number) => number): Amounts {
  const merged = { ...a };
  for (const name of Object.keys(b)) merged[name] = combine(amountIn(a, name), amountIn(b, name));
  return merged;
}
