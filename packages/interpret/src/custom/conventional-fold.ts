/**
 * The status of a custom kind that nobody has described. It writes only fields that a member wrote, so
 * that the CRD's schema has a place for each. Of a field whose meaning it cannot tell, it shows the
 * value that every member has, or none.
 */
import { isRecord, type KubeObject, listAt, type Path, sameJson, valueAt } from "@skerry/kube";
import { foldConditions } from "../fold/conditions.ts";
import { counterOf } from "../fold/counts.ts";
import { inAll, observedGenerationOf, sumOf } from "../fold/parts.ts";
import type { Fold, Part, Spread, Status } from "../interpreter.ts";
import { textIn } from "../status-fields.ts";

const COUNT = /^replicas$|Replicas$/;
/** A bound or a goal is the spec's, and no count of pods. */
const SETTING = /^(min|max)/;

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
      if (field === "conditions" && values.every(isConditionList))
        return [field, foldConditions(source, spread, path) ?? []];
      if ((isOnTheWay || (COUNT.test(field) && !SETTING.test(field))) && values.every(Number.isInteger))
        return [field, countOf(source, spread, path, isOnTheWay || field === "replicas")];
      if (isOnTheWay) return [field, foldRecord(source, spread, path, valueAt(shape, "properties", field))];
      const isRequired = listAt(shape, "required").includes(field);
      return [
        field,
        agreed(spread.parts, path) ?? (isRequired ? leastReady(source, spread.parts, path) : undefined),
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

function agreed(parts: readonly Part[], path: Path): unknown {
  const value = valueAt(parts[0]?.status, ...path);
  return inAll(parts, ({ status }) => sameJson(valueAt(status, ...path), value)) ? value : undefined;
}

function leastReady(source: KubeObject, parts: readonly Part[], path: Path): unknown {
  const isWell = ({ state }: Part) => Number(state === "Ready" || state === "Complete");
  const statuses = [
    ...parts.toSorted((a, b) => isWell(a) - isWell(b)).map(({ status }) => status),
    source["status"],
  ];
  const value = statuses.map((status) => valueAt(status, ...path)).find((one) => one !== undefined);
  return value === true ? false : value;
}
