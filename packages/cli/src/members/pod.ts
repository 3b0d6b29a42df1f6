/** What `logs` and `exec` decide about pods. */
import { LabelSelector } from "@skerry/api";
import { type KubeObject, listAt, selectorText, valueAt } from "@skerry/kube";
import * as z from "zod";

const DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";
/** As a Service and a ReplicationController have it. */
const Labels = z.record(z.string(), z.string());

const namesIn = (pod: KubeObject, list: string) =>
  listAt(pod, "spec", list).map((container) => String(valueAt(container, "name")));

export const containersOf = (pod: KubeObject): string[] =>
  ["initContainers", "containers", "ephemeralContainers"].flatMap((list) => namesIn(pod, list));

/** As kubectl chooses it. */
export function defaultContainerOf(pod: KubeObject): string {
  const named = pod.metadata.annotations?.[DEFAULT_CONTAINER];
  return named && containersOf(pod).includes(named) ? named : (namesIn(pod, "containers")[0] ?? "");
}

/** Undefined if the object has none. An empty one counts as none: it would choose the whole namespace. */
export function podSelectorOf(object: KubeObject): string | undefined {
  const given = valueAt(object, "spec", "selector");
  const labels = Labels.safeParse(given).data;
  const selector = labels ? { matchLabels: labels } : LabelSelector.safeParse(given).data;
  const forScaling = z.string().safeParse(valueAt(object, "status", "selector")).data;
  return (selector && selectorText(selector)) || forScaling || undefined;
}

/** The first of those that are fittest to run a command: running, then not terminating, then ready. */
export function fittest<Found extends { readonly pod: KubeObject }>(
  found: readonly Found[],
): Found | undefined {
  const isReady = (condition: unknown) =>
    valueAt(condition, "type") === "Ready" && valueAt(condition, "status") === "True";
  const rank = ({ pod }: Found) =>
    2 * Number(!pod.metadata.deletionTimestamp) + Number(listAt(pod, "status", "conditions").some(isReady));
  return found
    .filter(({ pod }) => valueAt(pod, "status", "phase") === "Running")
    .sort((a, b) => rank(b) - rank(a))[0];
}
