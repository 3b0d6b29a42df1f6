/** What a custom kind is taken to mean when all that is known of it is its CRD. */
import { digestOf, type KubeObject, listAt, parsePath, valueAt } from "@skerry/kube";
import type { Health, Interpreter, Report } from "../interpreter.ts";
import { conditionIn, countIn, isObserved } from "../status-fields.ts";
import { conventionalFold } from "./conventional-fold.ts";

export const groupKindOfCrd = ({ spec }: KubeObject): string =>
  `${String(valueAt(spec, "names", "kind"))}.${String(valueAt(spec, "group"))}`;

export function fromCrd(crd: KubeObject, version: string): Interpreter {
  const served = listAt(crd, "spec", "versions").find((entry) => valueAt(entry, "name") === version);
  const subresources = valueAt(served, "subresources");
  const pathOf = (field: string) => {
    const path = valueAt(subresources, "scale", field);
    return typeof path === "string" ? parsePath(path) : undefined;
  };
  const counted = pathOf("statusReplicasPath")?.slice(1);
  const schema = valueAt(served, "schema", "openAPIV3Schema", "properties", "status");
  return {
    digest: digestOf(subresources ?? {}),
    crd: crd.metadata.name,
    replicas: pathOf("specReplicasPath"),
    healthOf: (report) => conventionalHealth(report, counted),
    // Without the subresource, a status is part of the content, and writing it would be an edit.
    fold: valueAt(subresources, "status") ? conventionalFold(schema, counted) : undefined,
  };
}

/** By what most operators write: `observedGeneration`, a condition `Ready`, and counts of replicas. */
export function conventionalHealth(report: Report, counted?: readonly string[]): Health | undefined {
  const { status, replicas } = report;
  const isStale = typeof valueAt(status, "observedGeneration") === "number" && !isObserved(report);
  const ready = conditionIn(status, "Ready");
  const count = [["availableReplicas"], ["readyReplicas"], counted].find(
    (path) => path && valueAt(status, ...path) !== undefined,
  );
  if (!isStale && !ready && (replicas === undefined || !count)) return undefined;

  const isReady = !isStale && (ready?.status ?? "True") === "True";
  // A bare count says only that the pods exist.
  const isTrusted = !isStale && (isReady || count !== counted);
  const available =
    replicas === undefined
      ? undefined
      : !isTrusted
        ? 0
        : count
          ? countIn(status, ...count)
          : isReady
            ? replicas
            : 0;
  if (isReady && (available ?? 0) >= (replicas ?? 0)) return { state: "Ready", available };
  return { state: "Progressing", available, message: (!isReady && ready?.message) || undefined };
}
