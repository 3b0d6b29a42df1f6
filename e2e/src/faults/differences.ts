import {
  Cluster,
  clusters,
  conditionOf,
  isStandIn,
  pendingRemovals,
  Placement,
  placements,
  readSecret,
  sourceRefOf,
} from "@skerry/api";
import { keyOf, type KubeObject, listAt, type Manifest, refOf, sameJson, valueAt } from "@skerry/kube";
import type { History } from "./client.ts";
import { HUB, type Rig } from "./rig.ts";
import { editOf, KINDS, type Subject, type Workload } from "./workload.ts";

interface Standing {
  readonly source: KubeObject | undefined;
  readonly placement: Placement | undefined;
  /** By member, but for one in which the name is somebody else's. */
  readonly copies: ReadonlyMap<string, KubeObject | undefined>;
  readonly isNameTaken: boolean;
}

/** Reads every cluster afresh, and says how the fleet is not yet as the client left it. */
export async function differencesIn(
  rig: Rig,
  { namespaces, groups, foreign }: Workload,
  history: History,
  signal: AbortSignal,
): Promise<string[]> {
  const hub = rig.kube(HUB);
  const read = async (cluster: string) => {
    const lists = await Promise.all(Object.values(KINDS).map((kind) => rig.kube(cluster).list(kind, signal)));
    return [cluster, new Map(lists.flat().map((object) => [keyOf(refOf(object)), object]))] as const;
  };
  const objects = new Map(await Promise.all([HUB, ...rig.lab.members].map(read)));
  const placed = (await hub.list(placements, signal)).map((object) => Placement.parse(object));
  const taken = new Set(foreign.map((manifest) => keyOf(refOf(manifest))));

  const ofObjects = groups.flat().flatMap((subject) => {
    const { key } = subject;
    const members = rig.lab.members.slice(taken.has(key) ? 1 : 0);
    const standing = {
      source: objects.get(HUB)?.get(key),
      placement: placed.find((placement) => keyOf(sourceRefOf(placement)) === key),
      copies: new Map(members.map((member) => [member, objects.get(member)?.get(key)])),
      isNameTaken: taken.has(key),
    };
    return [...differencesOf(subject, history, standing)].map((difference) => `${key}: ${difference}`);
  });
  const owed = (await hub.list(pendingRemovals, signal))
    .filter((removal) => namespaces.includes(String(valueAt(removal, "spec", "resource", "namespace"))))
    .map(({ metadata }) => `the removal ${metadata.name} is still owed`);
  const away = (await hub.list(clusters, signal))
    .map((object) => Cluster.parse(object))
    .filter(({ status }) => conditionOf(status?.conditions, "Ready")?.status !== "True")
    .map(({ metadata }) => `${metadata.name} is not Ready`);
  const standIns = placed.filter(isStandIn).map(({ metadata }) => `the stand-in ${metadata.name} remains`);
  return [...away, ...ofObjects, ...owed, ...standIns];
}

function* differencesOf(
  subject: Subject,
  history: History,
  { source, placement, copies, isNameTaken }: Standing,
): Generator<string> {
  const content = history.wanted.get(subject.key);
  if (!content) {
    if (placement) yield "its Placement remains";
    for (const [member, copy] of copies) if (copy) yield `${member} still has it`;
    return;
  }
  if (!source || !placement) return yield "it has no Placement";

  const isWorkload = source.kind === "Deployment";
  const isDivided = isWorkload && subject.mode !== "duplicated";
  const wanted = subject.manifest(content);
  let total = 0;
  for (const [member, copy] of copies) {
    const share = placement.spec.clusters.find(({ name }) => name === member);
    const replicas = isDivided ? (share?.replicas ?? 0) : content.replicas;
    total += replicas;
    if (isDivided && !share) {
      if (copy) yield `${member} has it, and has no share`;
    } else if (!copy) yield `${member} lacks it`;
    else if (editOf(copy) !== content.edit || !sameJson(textOf(copy), textOf(wanted)))
      yield `${member} has edit ${editOf(copy)}, not ${content.edit}`;
    else if (isWorkload && valueAt(copy, "spec", "replicas") !== replicas)
      yield `${member} does not have ${replicas} replicas`;
  }
  if (placement.spec.move ?? placement.spec.withdrawals?.length) yield "it is still moving";
  if (isDivided && total !== content.replicas) yield `${total} of ${content.replicas} replicas are placed`;
  if ((conditionOf(placement.status?.conditions, "Applied")?.status === "True") === isNameTaken)
    yield `its Placement is wrong about being applied: ${placement.status?.summary}`;
  if (!isWorkload) return;
  if (valueAt(source, "status", "observedGeneration") !== source.metadata.generation)
    yield `the hub does not call it observed: ${placement.status?.summary}`;
  if (valueAt(source, "status", "readyReplicas") !== total)
    yield `the hub does not count ${total} ready replicas`;
}

function textOf(object: Manifest): unknown {
  if (object.kind === "Secret") return object["stringData"] ?? readSecret(object);
  const [container] = listAt(object, "spec", "template", "spec", "containers");
  return valueAt(container, "image") ?? object["data"] ?? object["spec"];
}
