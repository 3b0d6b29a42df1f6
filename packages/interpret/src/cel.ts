/** CEL over plain JSON. Its regular expressions take linear time, whatever an object holds. */
import type { CelInput } from "@bufbuild/cel";
import { isRecord, memoized, messageOf } from "@skerry/kube";
import { loadLibrary } from "./cel-library.cjs";

type Library = ReturnType<typeof loadLibrary>;

/** Throws an error that says what is wrong with the expression, or what the variables lack. */
export type Program = (variables: Readonly<Record<string, unknown>>) => unknown;

let loaded: { cel: Library; environment: ReturnType<Library["celEnv"]> } | undefined;

function load() {
  const cel = loadLibrary();
  return { cel, environment: cel.celEnv({ funcs: cel.strings }) };
}

/** Throws if it does not parse. */
export function compile(expression: string): Program {
  const { cel, environment } = (loaded ??= load());
  const run = cel.plan(environment, cel.parse(expression));
  return (variables) => {
    const result = run(
      Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, toCel(value)])),
    );
    if (cel.isCelError(result)) throw new Error(messageOf(result.message));
    return fromCel(result, cel);
  };
}

/** The library takes a number for CEL's double, and a bigint for its int. */
function toCel(value: unknown): CelInput {
  if (typeof value === "number") return Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (Array.isArray(value)) return value.map(toCel);
  return isRecord(value) ? recordToCel(value) : null;
}

const recordToCel = memoized((record: Record<string, unknown>): CelInput => {
  const { $int64: digits } = record;
  if (typeof digits === "string" && /^-?\d+$/.test(digits)) return BigInt(digits);
  const fields = Object.entries(record).filter(([, field]) => field !== undefined);
  return new Map(fields.map(([key, field]) => [key, toCel(field)]));
});

function fromCel(value: unknown, cel: Library): unknown {
  if (typeof value === "bigint")
    return Number.isSafeInteger(Number(value)) ? Number(value) : { $int64: String(value) };
  if (value === null || typeof value !== "object") return value;
  if (cel.isCelUint(value)) return fromCel(value.value, cel);
  if (cel.isCelList(value)) return [...value].map((item) => fromCel(item, cel));
  if (!cel.isCelMap(value)) throw new Error("its value has no form in JSON: wrap it in string()");
  return Object.fromEntries([...value].map(([key, field]) => [fromCel(key, cel), fromCel(field, cel)]));
}
