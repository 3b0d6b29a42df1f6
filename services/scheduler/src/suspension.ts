import { type PlacementSpec, SUSPEND } from "@skerry/api";
import { namesOf, unlessEmpty } from "./shares.ts";
import type { Situation } from "./situation.ts";

/** Records where the object's annotation suspends it. A slip in it suspends every copy, rather than none. */
export function withSuspension(spec: PlacementSpec, { source, fleet }: Situation): PlacementSpec {
  const value = source.metadata.annotations?.[SUSPEND]?.trim() ?? "";
  if (value === "" || value === "false") return spec.suspended ? { ...spec, suspended: undefined } : spec;

  const named = value.split(",").map((name) => name.trim());
  const unknown = named.find((name) => !namesOf(fleet).has(name));
  const holders = [
    ...spec.clusters.map(({ name }) => name),
    ...(spec.withdrawals ?? []).map(({ cluster }) => cluster),
  ];
  const suspended = unlessEmpty(
    holders.filter((name) => unknown !== undefined || named.includes(name)).sort(),
  );
  if (unknown === undefined || value === "true" || spec.frozen) return { ...spec, suspended };

  const warning = `the annotation ${SUSPEND} names ${JSON.stringify(unknown.slice(0, 63))}, which is no member, so every copy is suspended`;
  return { ...spec, suspended, warnings: [...(spec.warnings ?? []), warning] };
}
