import type { Cluster, PlacementSpec } from "@skerry/api";
import type { Reading } from "@skerry/interpret";
import { render } from "@skerry/render";
import { unlessEmpty } from "./shares.ts";

type Entry = NonNullable<PlacementSpec["dependencies"]>[number];

/**
 * What is to follow the object, in each member that holds it. Where a copy keeps an earlier form,
 * because it is leaving, suspended or cannot be rendered, what that form named goes on following.
 */
export function dependenciesIn(
  reading: Reading,
  spec: PlacementSpec,
  before: PlacementSpec,
  fleet: readonly Cluster[],
): Entry[] | undefined {
  if (!spec.overrides && !before.dependencies && reading.dependencies.list.length === 0) return undefined;

  const formerIn = (member: string) =>
    before.clusters.some(({ name }) => name === member) ||
    before.withdrawals?.some(({ cluster }) => cluster === member)
      ? (before.dependencies ?? []).filter(({ clusters }) => clusters?.includes(member) ?? true)
      : [];
  const leaving = spec.withdrawals?.map(({ cluster }) => cluster) ?? [];
  const members = [...spec.clusters.map(({ name }) => name), ...leaving].sort();
  const entries = new Map<string, Entry & { clusters: string[] }>();

  for (const member of members) {
    const isLeftAlone = leaving.includes(member) || spec.suspended?.includes(member);
    const current = isLeftAlone ? undefined : currentIn(member, reading, spec, fleet);
    for (const { kind, name } of current ?? formerIn(member)) {
      const entry = entries.get(`${kind}/${name}`) ?? { kind, name, clusters: [] };
      entries.set(`${kind}/${name}`, entry);
      entry.clusters.push(member);
    }
  }
  return unlessEmpty(
    [...entries]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, { clusters, ...entry }]) =>
        clusters.length < members.length ? { ...entry, clusters } : entry,
      ),
  );
}

function currentIn(
  member: string,
  reading: Reading,
  spec: PlacementSpec,
  fleet: readonly Cluster[],
): Entry[] | undefined {
  const cluster = spec.overrides && fleet.find(({ metadata }) => metadata.name === member);
  const rendering = cluster && render(reading, spec, cluster);
  const isSound = rendering
    ? rendering.kind === "rendered"
    : !reading.dependencies.problem && !reading.type.problem;
  if (!isSound) return undefined;
  const list = rendering?.kind === "rendered" ? rendering.dependencies : reading.dependencies.list;
  return list.map(({ groupKind: kind, name }) => ({ kind, name }));
}
