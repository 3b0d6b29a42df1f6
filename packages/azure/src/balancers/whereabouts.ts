/**
 * What is kept with a Service, as its `addressGroups`, so that any leader finds its addresses outside the cluster's group.
 * An entry is a group, or `GROUP/NAME/UID` for an address that is named for another Service. Older releases skip the latter.
 */
import type { Exposed } from "@skerry/provider";
import { groupIn, nameIn, ResourceName } from "../arm/id.ts";

/** Each costs a request in every pass. */
const MAX_GROUPS = 8;

export interface Whereabouts {
  /** Where it may have addresses besides the cluster's own group. Its annotation may have ceased to name one. */
  readonly addressGroups: readonly string[];
  /** The addresses there that it is known to have, and that are not named for it. Each is a `placeIn` its ID. */
  readonly sharedAddresses: readonly string[];
}

export const placeIn = (id: string): string => `${groupIn(id)}/${nameIn(id)}`.toLowerCase();

export const groupAt = (place: string): string => place.slice(0, place.indexOf("/"));

/** @param remembered Shared addresses that may not have reached the Service. */
export function whereaboutsOf(
  { addressGroups: entries, metadata }: Exposed,
  remembered: readonly string[] = [],
): Whereabouts {
  // Annotations are copied with a manifest, even to a cluster of the same name, where the address is not the copy's.
  const end = `/${metadata.uid}`;
  const listed = entries.flatMap((entry) => (entry.endsWith(end) ? entry.slice(0, -end.length) : []));
  return {
    addressGroups: entries.filter((name) => ResourceName.safeParse(name).success).slice(0, MAX_GROUPS),
    sharedAddresses: [...new Set([...listed, ...remembered])],
  };
}

export const entriesOf = ({ addressGroups, sharedAddresses }: Whereabouts, uid: string): string[] => [
  ...addressGroups,
  ...sharedAddresses.map((place) => `${place}/${uid}`),
];
