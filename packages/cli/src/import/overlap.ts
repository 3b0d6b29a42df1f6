/** Whether the order of two overrides can matter. In doubt, it can. */
import type { OverrideRule, ResourceSelector } from "@skerry/api";
import { groupOf } from "@skerry/kube";
import type { Members } from "./members.ts";

const differ = (a: string | undefined, b: string | undefined) =>
  a !== undefined && b !== undefined && a !== b;

const contradict = (a: Members["clusterSelector"], b: Members["clusterSelector"]) =>
  Object.entries(a?.matchLabels ?? {}).some(([key, value]) => differ(value, b?.matchLabels?.[key]));

export const maySelectSame = (a: ResourceSelector, b: ResourceSelector): boolean =>
  !differ(a.apiVersion && groupOf(a.apiVersion), b.apiVersion && groupOf(b.apiVersion)) &&
  !differ(a.kind, b.kind) &&
  !differ(a.name, b.name) &&
  !differ(a.namespace, b.namespace) &&
  !contradict(a.labelSelector, b.labelSelector);

export function mayEditSame(a: OverrideRule, b: OverrideRule): boolean {
  if (a.clusters && b.clusters && !a.clusters.some((name) => b.clusters?.includes(name))) return false;
  if (contradict(a.clusterSelector, b.clusterSelector)) return false;
  const theirs = placesOf(b);
  return placesOf(a).some((one) => theirs.some((other) => one.startsWith(other) || other.startsWith(one)));
}

/** Stands for the containers, wherever a kind keeps them. */
const CONTAINERS = "containers/";

/** What a rule edits. Each place ends in a slash, so that it is a prefix of just what it holds. */
function placesOf(rule: OverrideRule): string[] {
  const { image, jsonPatch = [], fieldPatch = [] } = rule;
  const keysOf = (map: "labels" | "annotations") =>
    [...Object.keys(rule[map]?.set ?? {}), ...(rule[map]?.remove ?? [])].map(
      (key) => `/metadata/${map}/${key.replaceAll("/", "~1")}/`,
    );
  return [
    ...(image?.registry === undefined ? [] : [`${CONTAINERS}image/registry/`]),
    ...(image?.repository === undefined ? [] : [`${CONTAINERS}image/repository/`]),
    ...((image?.tag ?? image?.digest) === undefined ? [] : [`${CONTAINERS}image/version/`]),
    // Even different variables clash, since their order is part of the pod.
    ...(["command", "args", "env"] as const)
      .filter((list) => rule[list])
      .map((list) => `${CONTAINERS}${list}/`),
    ...keysOf("labels"),
    ...keysOf("annotations"),
    ...[...jsonPatch, ...fieldPatch].flatMap(({ path }) => placesAt(`${path}/`)),
  ];
}

function placesAt(pointer: string): string[] {
  const inContainers = /\/(?:containers|initContainers)\/(?:[^/]+\/([^/]+\/)?)?/.exec(pointer);
  const holdsContainers = /^\/(spec\/|template\/|jobTemplate\/)*$/.test(pointer);
  // An edit of a list shifts its other entries.
  const own = inContainers?.[1] ? pointer : pointer.replace(/\/(\d+|-)\/.*/, "/");
  return inContainers || holdsContainers ? [own, `${CONTAINERS}${inContainers?.[1] ?? ""}`] : [own];
}
