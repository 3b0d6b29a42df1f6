/** The exporters' endpoints as one member is to have them. Each slice there stands for one slice of one exporter. */
import {
  type AddressMap,
  ENDPOINT_SLICES,
  GROUP,
  hashedName,
  IMPORT_LABEL,
  SLICE_LABELS,
  SOURCE_LABEL,
} from "@skerry/api";
import type { OwnService, Slice } from "@skerry/bus";
import type { Manifest } from "@skerry/kube";
import { portNameIn, type ServiceName } from "./manifests.ts";
import { isSameName, isSameNumber, type Merged } from "./merge.ts";

export interface Source {
  readonly member: string;
  readonly service: OwnService;
  readonly slices: readonly Slice[];
  /** It has just come back, and its endpoints may be dead. */
  readonly isOnProbation: boolean;
}

export interface Destination {
  readonly member: string;
  /** The Service that they are for. A headless import has none. */
  readonly serviceName: string | undefined;
  /** They are a second set, which whoever reads the standard's labels must not count again. */
  readonly isMirror: boolean;
}

export function slicesOf(
  { namespace, name }: ServiceName,
  merged: Merged,
  sources: readonly Source[],
  { member, serviceName, isMirror }: Destination,
  addressMap: AddressMap,
): Manifest[] {
  const all = sources.flatMap((source) =>
    source.slices
      .filter(({ addressType }) => merged.ipFamilies.includes(addressType))
      .map((slice) => ({
        source: source.member,
        isOnProbation: source.isOnProbation,
        addressType: slice.addressType,
        name: slice.name,
        endpoints:
          source.member === member
            ? (slice.endpoints ?? [])
            : fromAfar(slice, addressMap(source.member, member)),
        ports: portsOf(slice, source.service, merged, serviceName !== undefined),
      })),
  );
  const local = all.filter((one) => merged.preferLocal && one.source === member && hasReady(one));
  // A headless service's pods find one another by name, and may need that to become ready.
  const proven = all.filter((one) => !merged.isHeadless && !one.isOnProbation && hasReady(one));

  return all.flatMap(({ source, isOnProbation, name: sliceName, addressType, endpoints, ports }) => {
    const rivals = source === member ? [] : [...local, ...(isOnProbation ? proven : [])];
    const better = rivals.filter((rival) => rival.addressType === addressType);
    const needed = ports.filter(
      (port) => !better.some((rival) => rival.ports.some((its) => isSameName(its, port))),
    );
    // It is emptied and not deleted, so that the fall-back is one write.
    const isSpare = better.length > 0 && needed.length === 0;
    // The lack of it is what tells a restarted planner that the member had expired.
    if (isSpare && isOnProbation) return [];
    return {
      ...ENDPOINT_SLICES,
      metadata: {
        namespace,
        name: hashedName(`${name}-${source}`, [source, sliceName, addressType, isMirror].join(), 120),
        labels: {
          ...ownLabelsOf(name, source),
          ...(serviceName && { [SLICE_LABELS.service]: serviceName }),
          ...(!isMirror && { [SLICE_LABELS.import]: name, [SLICE_LABELS.source]: source }),
        },
      },
      addressType,
      ports: needed,
      endpoints: isSpare ? [] : endpoints,
    };
  });
}

export const ownLabelsOf = (service: string, source: string) => ({
  [IMPORT_LABEL]: service,
  [SOURCE_LABEL]: source,
  [SLICE_LABELS.managedBy]: GROUP,
});

const hasReady = ({ endpoints }: Pick<Slice, "endpoints">) =>
  endpoints?.some(({ conditions }) => conditions?.ready ?? true);

/** A port leads only to the members whose own Service has its protocol and number. */
function portsOf(slice: Slice, service: OwnService, merged: Merged, isForService: boolean) {
  return (slice.ports ?? []).flatMap((target) => {
    const own = service.ports.find((port) => isSameName(port, target));
    const port = own && merged.ports.find((candidate) => isSameNumber(candidate, own));
    return port ? [{ ...target, name: isForService ? portNameIn(merged, port) : (port.name ?? "") }] : [];
  });
}

/** A node's name means nothing in another cluster, or another node. */
function fromAfar({ endpoints }: Slice, map: ReturnType<AddressMap>) {
  return (endpoints ?? []).flatMap(({ addresses: own, conditions, hostname, zone, hints }) => {
    const addresses = own.flatMap((address) => map(address) ?? []);
    const forZones = hints?.forZones;
    return addresses.length > 0
      ? [{ addresses, conditions, hostname, zone, hints: forZones && { forZones } }]
      : [];
  });
}
