import { type AppliedOverride, MAX_OVERRIDES, OVERRIDE_LABEL, type PlacementSpec } from "@skerry/api";
import { selectOverrides } from "@skerry/render";
import { unlessEmpty } from "@skerry/kube";
import type { Obstacle } from "./place/obstacles.ts";
import type { Situation } from "./situation.ts";

/**
 * How long an override outlives its policy. `kubectl delete -f` takes the propagation policy a moment
 * before or after it, and in that moment the object must not go out without its overrides.
 */
const GRACE_MS = 10_000;
/** They are kept in the Placement, which has to fit in the hub's store beside its status. */
const MAX_BYTES = 256 * 1024;

type Overriding =
  | {
      readonly kind: "applied";
      readonly overrides: AppliedOverride[] | undefined;
      readonly recheckAt: number;
    }
  | ({ readonly kind: "impossible" } & Obstacle);

export function overridesFor(
  before: PlacementSpec,
  { source, overrides: policies, world }: Situation,
): Overriding {
  const selection = selectOverrides(source, policies);
  if (selection.kind === "missing") {
    const message = `the label ${OVERRIDE_LABEL} names ${selection.name}, which does not exist`;
    return { kind: "impossible", reason: "OverrideNotFound", message };
  }
  const lost = (before.overrides ?? []).filter(
    ({ kind, name }) => !policies.some((policy) => policy.kind === kind && policy.metadata.name === name),
  );
  const until = Math.max(...lost.map((override) => world.missingSince(override) + GRACE_MS));
  if (until > world.now) return { kind: "applied", overrides: before.overrides, recheckAt: until };

  const { overrides } = selection;
  if (overrides.length > MAX_OVERRIDES || Buffer.byteLength(JSON.stringify(overrides)) > MAX_BYTES) {
    const message = `${overrides.length} override policies select it, and there may be ${MAX_OVERRIDES} of ${MAX_BYTES / 1024} KiB in all: narrow their selectors`;
    return { kind: "impossible", reason: "TooManyOverrides", message };
  }
  return { kind: "applied", overrides: unlessEmpty([...overrides]), recheckAt: Infinity };
}
