/**
 * Counts of replicas. Duplicates, overrides and the members' autoscalers make the members run another
 * number than the spec asks for. kstatus, on which Helm and Flux wait, takes a surplus for pods that
 * have yet to end, and would wait for ever. For such readers the counts are scaled to the spec.
 */
import { COUNTS } from "@skerry/api";
import type { KubeObject, Path } from "@skerry/kube";
import type { Part, Spread } from "../interpreter.ts";
import { countIn } from "../status-fields.ts";
import { sumOf } from "./parts.ts";

/** What Helm, Flux, Argo CD and the appliers built on cli-utils put on each object that they manage. */
const MANAGERS_MARKS = [
  "meta.helm.sh/release-name",
  "kustomize.toolkit.fluxcd.io/name",
  "argocd.argoproj.io/tracking-id",
  "config.k8s.io/owning-inventory",
];

function wantsScaled(
  { metadata: { labels = {}, annotations = {} } }: KubeObject,
  isSurplus: boolean,
): boolean {
  const asked = annotations[COUNTS];
  if (asked === "scaled" || asked === "total") return asked === "scaled";
  // With too few, every reader would wait for ever, kubectl too.
  return !isSurplus || MANAGERS_MARKS.some((mark) => mark in labels || mark in annotations);
}

export interface Counter {
  /** The pods that exist. Scaled, any surplus still shows. */
  existing(path: Path): number;
  /** The pods that have got somewhere. Scaled, it reaches the spec's only when it has in every member. */
  achieved(path: Path, among?: readonly Part[]): number;
  /** A number of the members' replicas, as the status is to show it. */
  shown(count: number): number;
}

export function counterOf(source: KubeObject, { parts, size: { asked, total } }: Spread): Counter {
  const isScaled = total > 0 && total !== asked && wantsScaled(source, total > asked);
  const shown = (count: number) => (isScaled ? Math.ceil((count * asked) / total) : count);
  return {
    shown,
    existing: (path) => shown(sumOf(parts, ...path)),
    achieved(path, among = parts) {
      if (!isScaled) return sumOf(among, ...path);
      const useful = among.map(({ status, replicas = 0 }) => Math.min(countIn(status, ...path), replicas));
      return Math.floor((useful.reduce((a, b) => a + b, 0) * asked) / total);
    },
  };
}
