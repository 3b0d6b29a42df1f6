import { type PlacementSpec, SUSPEND, suspensionOf } from "@skerry/api";
import { unlessEmpty } from "@skerry/kube";
import { namesOf } from "./shares.ts";
import type { Situation } from "./situation.ts";

/** Records where the object's annotation suspends it. */
export function withSuspension(spec: PlacementSpec, { source, fleet }: Situation): PlacementSpec {
  const { members, unknown } = suspensionOf(source.metadata.annotations?.[SUSPEND], namesOf(fleet));
  if (members.length === 0) return spec.suspended ? { ...spec, suspended: undefined } : spec;

  const holders = [
    ...spec.clusters.map(({ name }) => name),
    ...(spec.withdrawals ?? []).map(({ cluster }) => cluster),
  ];
  const suspended = unlessEmpty(holders.filter((name) => members === "all" || members.includes(name)).sort());
  if (unknown === undefined || spec.frozen) return { ...spec, suspended };

  const warning = `the annotation ${SUSPEND} names ${JSON.stringify(unknown.slice(0, 63))}, which is no member, so every copy is suspended`;
  return { ...spec, suspended, warnings: [...(spec.warnings ?? []), warning] };
}
