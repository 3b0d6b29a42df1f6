import { clusterPlacements, placements } from "@skerry/api";
import { groupKindOf, type Kind } from "@skerry/kube";

export const isA = (object: Kind, ...kinds: Kind[]): boolean =>
  kinds.some((kind) => groupKindOf(kind) === groupKindOf(object));

export const isPlacement = (object: Kind): boolean => isA(object, placements, clusterPlacements);
