/** What each member is sent, by the dispatcher's own function. */
import type { Cluster, PlacementSpec } from "@skerry/api";
import type { Dependency, Reading } from "@skerry/interpret";
import { render } from "@skerry/render";
import { diffOf } from "./diff.ts";

/** All that one object's copies are rendered from. */
export interface Form {
  readonly reading: Reading;
  readonly spec: PlacementSpec;
  readonly fleet: readonly Cluster[];
}

export interface Copy {
  /** Why it cannot be rendered. The member keeps what it has. */
  readonly problem?: string;
  readonly diff?: string | undefined;
  readonly dependencies: readonly Dependency[];
}

/**
 * Each member's copy, compared with what that member was sent `before`, or else with the object as it
 * is written. Both sides have the new share, so the diff holds only what the share does not say.
 */
export function copiesOf(form: Form, before?: Form): Map<string, Copy> {
  const { reading, spec, fleet } = form;
  const clusterIn = (clusters: readonly Cluster[], name: string) =>
    clusters.find(({ metadata }) => metadata.name === name);

  const copies = new Map<string, Copy>();
  for (const { name } of spec.clusters) {
    const cluster = clusterIn(fleet, name);
    if (!cluster) continue;
    const rendering = render(reading, spec, cluster);
    if (rendering.kind === "failed") {
      copies.set(name, { problem: rendering.message, dependencies: [] });
      continue;
    }
    const sent =
      before?.spec.clusters.some((share) => share.name === name) &&
      render(
        before.reading,
        { ...spec, overrides: before.spec.overrides },
        clusterIn(before.fleet, name) ?? cluster,
      );
    const base =
      sent && sent.kind === "rendered" ? sent : render(reading, { ...spec, overrides: undefined }, cluster);
    const diff = base.kind === "rendered" ? diffOf(base.manifest, rendering.manifest) : undefined;
    copies.set(name, { diff, dependencies: rendering.dependencies });
  }
  return copies;
}
