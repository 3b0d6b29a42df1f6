import { isTiedTo, type Placement } from "@skerry/api";
import { decide, NO_POLICY } from "@skerry/decide";
import { dependencyKey } from "@skerry/interpret";
import type { HubView } from "@skerry/runtime";
import type { Surroundings } from "./surroundings.ts";

/**
 * A leader's withdrawals are all that tells a frozen follower that the leader has ended, and was not let go.
 * So they stay on the hub until each follower that they thaw has been written.
 */
export function awaitsThaw(
  { metadata, spec }: Placement,
  view: HubView,
  surroundings: Surroundings,
): boolean {
  if (!spec.withdrawals || !spec.dependencies) return false;
  return spec.dependencies.some(({ kind, name }) => {
    const key = dependencyKey(metadata.namespace, kind, name);
    const [source, placement] = [view.object(key), view.placementOf(key)];
    if (!source || placement?.spec.frozen?.reason !== NO_POLICY || !isTiedTo(placement, source)) return false;
    const decision = decide(surroundings.situationOf(source, placement.spec));
    return decision.kind === "decided" && decision.spec?.frozen?.reason !== NO_POLICY;
  });
}
