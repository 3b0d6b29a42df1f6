/**
 * The status of a custom kind that nobody has described. It writes only fields that a member wrote, so
 * that the CRD's schema has a place for each. Of a field whose meaning it cannot tell, it shows the
 * value that every member has, or none.
 */
import { isRecord, type KubeObject, listAt, type Path, sameJson, valueAt } from "@skerry/kube";
import { foldConditions } from "../fold/conditions.ts";
import { counterOf } from "../fold/counts.ts";
import { inAll, isRefused, observedGenerationOf, sumOf } from "../fold/parts.ts";
import type { Fold, Part, Spread, Status } from "../interpreter.ts";
import { textIn } from "../status-fields.ts";

const COUNT = /^replicas$|Replicas$/;
/** A bound or a goal is the spec's, and no count of pods. */
const SETTING = /^(min|max)/;

/** What a reader who waits on a phase or a flag takes for success. */
const soundsWell = (value: unknown) =>
  value === true ||
  (typeof value === "string" &&
    /^(ready|running|active|available|healthy|succeeded|successful|completed?|bound|synced|up|ok|true)$/i.test(
      value,
    ));

/** `counted` is where the scale subresource finds the replicas in a status. */
export function conventionalFold(schema: unknown, counted: Path | undefined): Fold {
  const foldRecord = (source: KubeObject, spread: Spread, at: Path, shape: unknown): Status => {
    const documents = [...spread.parts.map(({ status }) => status), source["status"]];
    const records = documents.map((status) => valueAt(status, ...at)).filter(isRecord);
    const fields = [...new Set(records.flatMap(Object.keys))].map((field) => {
      const path = [...at, field];
      const values = records.map((record) => record[field]).filter((value) => value !== undefined);
      const isOnTheWay = counted !== undefined && path.every((step, index) => counted[index] === step);

      if (at.length === 0 && field === "observedGeneration" && values.every(Number.isInteger))
        // Were it missing, kstatus would not wait for it.
        return [field, observedGenerationOf(source, spread.parts) ?? 0];
      if (at.length === 0 && field === "observedGeneration")
        return [field, observedAsText(source, spread.parts)];
      if (field === "conditions" && values.every(isConditionList))
        return [field, foldConditions(source, spread, path) ?? []];
      if ((isOnTheWay || (COUNT.test(field) && !SETTING.test(field))) && values.every(Number.isInteger))
        return [field, countOf(source, spread, path, isOnTheWay || field === "replicas")];
      if (isOnTheWay) return [field, foldRecord(source, spread, path, valueAt(shape, "properties", field))];
      const isRequired = listAt(shape, "required").includes(field);
      return [
        field,
        agreed(spread, path) ??
          (isRequired
            ? leastReady(source, spread.parts, path, valueAt(shape, "properties", field))
            : undefined),
      ];
    });
    return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  };
  return (source, spread) => foldRecord(source, spread, [], schema);
}

const isConditionList = (value: unknown) =>
  Array.isArray(value) && value.every((entry) => textIn(entry, "type") && textIn(entry, "status"));

function countOf(source: KubeObject, spread: Spread, path: Path, isTotal: boolean): number {
  const count = counterOf(source, spread);
  if (isTotal) return count.existing(path);
  const isAchievement = /^(ready|available|updated)/.test(path.at(-1) ?? "");
  return isAchievement ? count.achieved(path) : count.shown(sumOf(spread.parts, ...path));
}

/** Argo Rollouts, for one, writes it as a string. */
function observedAsText(source: KubeObject, parts: readonly Part[]): string {
  const hasActed = ({ isCurrent, status, generation = 1 }: Part) =>
    isCurrent && Number(textIn(status, "observedGeneration")) >= generation;
  return inAll(parts, hasActed)
    ? String(source.metadata.generation)
    : (textIn(source, "status", "observedGeneration") ?? "0");
}

function agreed({ parts, unplaced }: Spread, path: Path): unknown {
  const value = valueAt(parts[0]?.status, ...path);
  if (soundsWell(value) && (unplaced || parts.some(isRefused))) return undefined;
  return inAll(parts, ({ status }) => sameJson(valueAt(status, ...path), value)) ? value : undefined;
}

/** For a field that may not be left out. */
function leastReady(source: KubeObject, parts: readonly Part[], path: Path, shape: unknown): unknown {
  const isWell = ({ state }: Part) => Number(state === "Ready" || state === "Complete");
  const own = parts
    .toSorted((a, b) => isWell(a) - isWell(b))
    .map(({ status }) => valueAt(status, ...path))
    .filter((one) => one !== undefined);
  const value = own.find((one) => !soundsWell(one)) ?? own[0] ?? valueAt(source["status"], ...path);
  if (!soundsWell(value)) return value;
  if (value === true) return false;
  const allowed = listAt(shape, "enum");
  return allowed.length === 0 || allowed.includes("Unknown")
    ? "Unknown"
    : (allowed.find((one) => !soundsWell(one)) ?? value);
}
