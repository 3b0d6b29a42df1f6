import { type Cluster, type PlacementSpec, SERVICE_EXPORT } from "@skerry/api";
import { MAX_DEPENDENCIES, type Reading } from "@skerry/interpret";
import { render } from "@skerry/render";
import { byKey, unlessEmpty } from "@skerry/kube";
import type { Situation } from "./situation.ts";

type Entry = NonNullable<PlacementSpec["dependencies"]>[number];

/**
 * What is to follow the object, in each member that holds it. For as long as a copy may keep an earlier
 * form, because it is leaving, suspended, held, refused or away, what that form named goes on following.
 */
export function dependenciesIn(
  reading: Reading,
  spec: PlacementSpec,
  before: PlacementSpec,
  { fleet, world }: Situation,
): Entry[] | undefined {
  const exported = world.isExported() ? [{ kind: SERVICE_EXPORT, name: reading.object.metadata.name }] : [];
  if (!spec.overrides && !before.dependencies && reading.dependencies.list.length + exported.length === 0)
    return undefined;

  const formerIn = (member: string) =>
    before.clusters.some(({ name }) => name === member) ||
    before.withdrawals?.some(({ cluster }) => cluster === member)
      ? (before.dependencies ?? []).filter(({ clusters }) => clusters?.includes(member) ?? true)
      : // Under a strategy a new member is sent the stable revision, which may be such a form, or the one until now.
        (spec.policy?.rules.rolloutStrategy &&
          before.dependencies?.filter(({ former, clusters }) => former || !clusters)) ||
        [];
  const leaving = spec.withdrawals?.map(({ cluster }) => cluster) ?? [];
  const members = [...spec.clusters.map(({ name }) => name), ...leaving].sort();
  // Its copies run on in the members that have left, and need the same if those return.
  if (members.length === 0 && spec.departed) return before.dependencies;
  const entries = new Map<string, Entry & { clusters: string[] }>();

  for (const member of members) {
    const isLeftAlone = leaving.includes(member) || spec.suspended?.includes(member);
    const current = isLeftAlone ? undefined : currentIn(member, reading, spec, fleet)?.concat(exported);
    const named = new Set(current?.map(idOf));
    const dropped = formerIn(member).filter((entry) => !named.has(idOf(entry)));
    const lingers = dropped.length > 0 && !(current && world.holdsLatest(member, spec));
    for (const dependency of [...(current ?? []), ...(lingers ? dropped.slice(0, MAX_DEPENDENCIES) : [])]) {
      const id = idOf(dependency);
      const entry = entries.get(id) ?? { kind: dependency.kind, name: dependency.name, clusters: [] };
      entries.set(id, entry);
      entry.clusters.push(member);
      if (current && !named.has(id)) entry.former = true;
    }
  }
  const present = [...entries].map(([id, { clusters, ...entry }]): [string, Entry] => [
    id,
    clusters.length < members.length ? { ...entry, clusters } : entry,
  ]);
  const absent = namedInDeparted(spec, before).filter(([id]) => !entries.has(id));
  return unlessEmpty([...present, ...absent].sort(byKey).map(([, entry]) => entry));
}

/** What was listed for a member that has left. An entry for all members may be of a later form, and those would pile up. */
function namedInDeparted({ departed = [] }: PlacementSpec, before: PlacementSpec): [string, Entry][] {
  return (before.dependencies ?? []).flatMap((entry): [string, Entry][] => {
    const clusters = unlessEmpty(
      entry.clusters?.filter((member) => departed.some(({ name }) => name === member)),
    );
    return clusters ? [[idOf(entry), { ...entry, clusters }]] : [];
  });
}

const idOf = ({ kind, name }: Entry) => `${kind}/${name}`;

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
