/**
 * What an importer holds tells a restarted planner whether an exporter that has only just come back had expired.
 * Either it has none of that exporter's slices, or it has a token beside them: an empty slice that feeds nothing.
 */
import { ENDPOINT_SLICES, hashedName, SOURCE_LABEL } from "@skerry/api";
import type { Made } from "@skerry/bus";
import type { Manifest } from "@skerry/kube";
import type { ServiceName } from "./manifests.ts";
import { ownLabelsOf } from "./slices.ts";

export const tokenNameOf = ({ name }: ServiceName, exporter: string) =>
  hashedName(`${name}-${exporter}-probation`, [name, exporter].join(), 120);

const tokenOf = (service: ServiceName, exporter: string): Manifest => ({
  ...ENDPOINT_SLICES,
  metadata: {
    namespace: service.namespace,
    name: tokenNameOf(service, exporter),
    labels: ownLabelsOf(service.name, exporter),
  },
  addressType: "IPv4",
  endpoints: [],
});

function holdingsOf(service: ServiceName, exporter: string, made: readonly Made[]) {
  const names = made.filter(({ source }) => source === exporter).map(({ resource }) => resource.name);
  const token = tokenNameOf(service, exporter);
  return { hasToken: names.includes(token), hasSlices: names.some((name) => name !== token) };
}

export function showsExpiry(service: ServiceName, exporter: string, made: readonly Made[]): boolean {
  const { hasToken, hasSlices } = holdingsOf(service, exporter, made);
  return hasToken || !hasSlices;
}

/** For an exporter on probation. Its token comes before its slices and goes after them, so that none is seen without it. */
export function withToken(
  parts: readonly Manifest[],
  service: ServiceName,
  exporter: string,
  made: readonly Made[],
): readonly Manifest[] {
  const { hasToken, hasSlices } = holdingsOf(service, exporter, made);
  const others = parts.filter(({ metadata }) => metadata.labels?.[SOURCE_LABEL] !== exporter);
  if (!hasSlices && others.length === parts.length) return parts;
  return [...(hasToken || hasSlices ? parts : others), tokenOf(service, exporter)];
}
