/** All that one service asks of each member. */
import { type AddressMap, type Finding, SOURCE_LABEL } from "@skerry/api";
import type { Made, Named, Slice } from "@skerry/bus";
import { keyOf, type Manifest, refOf, sameJson } from "@skerry/kube";
import { exportFindings, importFindings, type Refusal } from "./findings.ts";
import { derivedNameOf, exportOf, importOf, type ServiceName, serviceOf } from "./manifests.ts";
import { type Exporter, merge, type Merged } from "./merge.ts";
import { showsExpiry, withToken } from "./probation.ts";
import { slicesOf, type Source } from "./slices.ts";

/**
 * `current`: what it says is whole and fresh. `doubtful`: it may not be, so nothing of it is added or removed
 * elsewhere. `expired`: it has been lost for long enough that its endpoints go.
 */
type Standing = "current" | "doubtful" | "expired";

/** One member, and what it has of the service. */
export interface Party {
  readonly name: string;
  readonly standing: Standing;
  /** It had expired, and has only just come back. */
  readonly isOnProbation: boolean;
  /** It has only just come back, and whether it had expired is known only from the others' slices. */
  readonly mayBeOnProbation: boolean;
  /** Its Cluster keeps it out. */
  readonly isOff: boolean;
  readonly apis: { readonly exports: string; readonly imports: string };
  readonly hasNamespace: boolean;
  readonly named: Named | undefined;
  readonly slices: readonly Slice[];
  readonly made: readonly Made[];
  /** What it did not take of the last plan. */
  readonly refusals: readonly Refusal[];
}

export interface MemberPlan {
  /** By key. Whatever else was made for the service is to go. `keep`: it stays as it is. */
  readonly wishes: Map<string, Manifest | "keep">;
  /** Absent: the status is left as it is. */
  readonly export?: readonly Finding[] | undefined;
  readonly import?:
    | { readonly clusters: readonly string[]; readonly findings: readonly Finding[] }
    | undefined;
}

/** There is a plan only for each member that is current. */
export function planService(
  service: ServiceName,
  parties: readonly Party[],
  addressMap: AddressMap,
): Map<string, MemberPlan> {
  const taking = parties.filter(({ isOff }) => !isOff);
  const exporting = taking.flatMap((party) => {
    const [exporter, { slices, standing, isOnProbation, mayBeOnProbation }] = [exporterOf(party), party];
    return exporter ? [{ ...exporter, slices, standing, isOnProbation, mayBeOnProbation }] : [];
  });
  const merged = merge(exporting);
  const sources = exporting.filter(({ standing }) => standing === "current");
  const doubtful = new Set(taking.filter(({ standing }) => standing === "doubtful").map(({ name }) => name));
  // After a wiped bus, only the imports remember that a silent member exports.
  const unheard = taking.filter((party) => party.standing !== "current" && !exporterOf(party));
  const waitsIn = ({ named, made }: Party) =>
    unheard.some(
      ({ name, standing }) =>
        (standing === "doubtful" || !merged) &&
        ((named?.import?.isOurs && named.import.clusters.includes(name)) ||
          made.some(({ source }) => source === name)),
    );
  const current = parties.filter(({ standing }) => standing === "current");
  const isPartial = current.some(waitsIn);
  const refusals = current.flatMap((party) => party.refusals);

  const planFor = (party: Party): MemberPlan => {
    const wishes: MemberPlan["wishes"] = new Map();
    if (party.isOff || !party.hasNamespace) return { wishes };
    const { named, made, apis } = party;
    const wish = (manifest: Manifest) => wishes.set(keyOf(refOf(manifest)), manifest);
    const keep = ({ resource }: Made) => wishes.set(keyOf(resource), "keep");

    if (named?.swept && (named.export?.isOurs ?? true)) wish(exportOf(service, named.swept, apis.exports));
    const isWaiting = waitsIn(party);
    // The exports that are known may merge into another service than the one that is there.
    const isAlike = !isWaiting || (merged !== undefined && isAsMerged(party, service.name, merged));
    const judged = sources.map((source) => ({
      ...source,
      isOnProbation:
        source.isOnProbation || (source.mayBeOnProbation && showsExpiry(service, source.member, made)),
    }));
    const parts = merged && isAlike ? partsOf(service, merged, party, judged, addressMap) : [];
    for (const manifest of parts) if (!isWaiting || isSlice(manifest)) wish(manifest);
    const stays = (source: string) =>
      doubtful.has(source) || (!isAlike && sources.some(({ member }) => member === source));
    for (const one of made) {
      const isFrame = one.source === undefined && one.resource.kind !== "ServiceExport" && !one.isClaimed;
      // A mirror's slices must not outstay it, or they would lead a user's own Service to other members.
      const isStray = one.feeds === service.name && !hasMirror(party, service.name);
      if (isFrame ? isWaiting : !isStray && stays(one.source ?? "")) keep(one);
    }
    return {
      wishes,
      export: named?.export && exportFindings(named, isPartial ? undefined : merged, refusals),
      import:
        merged && !isWaiting && named?.import?.isOurs
          ? { clusters: merged.members, findings: importFindings(service, merged, party) }
          : undefined,
    };
  };
  return new Map(current.map((party) => [party.name, planFor(party)]));
}

function exporterOf({ name, named }: Party): Exporter | undefined {
  if (!named?.export || !named.service || named.service.type === "ExternalName") return undefined;
  return { member: name, export: named.export, service: named.service };
}

const isSlice = ({ metadata }: Manifest) => metadata.labels?.[SOURCE_LABEL] !== undefined;

const madeService = ({ made }: Party, name: string) =>
  made.find(({ resource, isClaimed }) => resource.kind === "Service" && resource.name === name && !isClaimed);

const hasMirror = (party: Party, name: string) => madeService(party, name) !== undefined;

function isAsMerged(party: Party, name: string, { isHeadless, ports, mirror }: Merged): boolean {
  const { import: stored, service: own } = party.named ?? {};
  return (
    stored?.isHeadless === isHeadless &&
    sameJson(stored.ports, ports) &&
    hasMirror(party, name) === (mirror && !own)
  );
}

/** The import comes first, since a member looks for the other parts only while it has one. */
function partsOf(
  service: ServiceName,
  merged: Merged,
  party: Party,
  sources: readonly Source[],
  addressMap: AddressMap,
): readonly Manifest[] {
  const { name: member, named, apis, made } = party;
  const derived = merged.isHeadless ? undefined : derivedNameOf(service.name);
  const own = derived === undefined ? undefined : madeService(party, derived);
  // A Service that somebody has deleted asks for its addresses again, unless the member has refused that.
  const isRefused = party.refusals.some(({ key }) => key === `Service/${service.namespace}/${derived}`);
  const ips = derived ? (own?.ips ?? (named?.import?.isOurs && !isRefused ? named.import.ips : [])) : [];
  const parts = [importOf(service, merged, ips, apis.imports)];
  // One that somebody has deleted is on its way back, and the rest stays meanwhile.
  if (!(named?.import?.isOurs ?? made.some(({ resource }) => resource.kind !== "ServiceExport")))
    return parts;

  const slicesFor = (serviceName: string | undefined, isMirror: boolean) =>
    slicesOf(service, merged, sources, { member, serviceName, isMirror }, addressMap);
  // Slices wait for their Service to be seen as ours, since they would feed anybody's of that name.
  if (derived) parts.push(serviceOf(service, derived, merged, ips));
  if (!derived || own) parts.push(...slicesFor(derived, false));
  if (merged.mirror && !named?.service) {
    parts.push(serviceOf(service, service.name, merged, []));
    if (hasMirror(party, service.name)) parts.push(...slicesFor(service.name, true));
  }
  return sources
    .filter((source) => source.isOnProbation && source.member !== member && !merged.isHeadless)
    .reduce<readonly Manifest[]>((all, source) => withToken(all, service, source.member, made), parts);
}
