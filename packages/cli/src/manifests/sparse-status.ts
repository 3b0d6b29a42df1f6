import { isRecord, parseQuantity, stringifyJson, valueAt } from "@skerry/kube";
import { fieldError, type Located, type Path } from "./field-error.ts";

const UNSTATED = { reason: "", message: "", lastTransitionTime: "1970-01-01T00:00:00Z" };

/**
 * A Cluster's status as the watcher would have written it, from the little that a person writes.
 * Whatever has the wrong shape passes through, for the schema to refuse.
 */
export function completeStatus(place: Located, value: unknown, path: Path = ["status"]): unknown {
  const holder = path.at(-2);
  if (holder === "allocatable" || holder === "available") return quantityAt(place, value, path);
  if (Array.isArray(value)) return value.map((item, index) => completeStatus(place, item, [...path, index]));
  if (!isRecord(value)) return value;
  if (holder === "conditions") return completeCondition(value);
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, completeStatus(place, field, [...path, key])]),
  );
}

function completeCondition({ status, ...rest }: Record<string, unknown>) {
  // YAML reads True without quotes as a boolean.
  const word = status === true ? "True" : status === false ? "False" : status;
  return { ...UNSTATED, ...rest, status: word };
}

function quantityAt(place: Located, value: unknown, path: Path): string {
  if (parseQuantity(value) === undefined) {
    const reason = `${stringifyJson(value)} is not a quantity`;
    throw fieldError(place, path, reason, "Write it as Kubernetes does, such as 2, 0.5, 500m or 64Gi.");
  }
  return String(valueAt(value, "$int64") ?? value);
}
