/** The hub as it would be if the files were applied. */
import { Cluster, isCrd, isSecret, type OverridePolicy, type Policy } from "@skerry/api";
import { isRecord, keyOf, KubeObject, refOf, sameJson, without } from "@skerry/kube";
import type { Rules } from "./hub-state.ts";
import { merged } from "./merge.ts";
import type { Proposal } from "./proposal.ts";

export function overlayRules(live: Rules, proposed: Proposal): Rules {
  return {
    policies: overlay(live.policies, proposed.policies, editedPolicy),
    overrides: overlay(live.overrides, proposed.overrides, editedPolicy),
    types: live.types.with(proposed.sources.filter(isCrd), proposed.described),
    profiles: overlay(live.profiles, proposed.profiles, (_, profile) => profile),
    fleet: overlay(live.fleet, proposed.fleet, editedCluster),
  };
}

/** The very object of the hub if the file would change nothing in it. */
export function overlaySource(live: KubeObject | undefined, proposed: KubeObject): KubeObject {
  if (!live) return proposed;
  const { name, namespace, labels, annotations } = withHelmMarks(proposed.metadata, live);
  const content = without(isSecret(proposed) ? withEncodedData(proposed) : proposed, "metadata", "status");
  const result = KubeObject.parse(
    merged(live, { ...content, metadata: { name, namespace, labels, annotations } }),
  );
  return sameJson(result, live) ? live : result;
}

/** `helm template` leaves out what `helm upgrade` adds to each object. */
function withHelmMarks(metadata: KubeObject["metadata"], live: KubeObject): KubeObject["metadata"] {
  const marks = Object.entries(live.metadata.annotations ?? {}).filter(([key]) =>
    key.startsWith("meta.helm.sh/"),
  );
  if (marks.length === 0) return metadata;
  return {
    ...metadata,
    labels: { "app.kubernetes.io/managed-by": "Helm", ...metadata.labels },
    annotations: { ...Object.fromEntries(marks), ...metadata.annotations },
  };
}

function overlay<Item extends KubeObject>(
  live: readonly Item[],
  proposed: readonly Item[],
  edit: (live: Item, proposed: Item) => Item,
): Item[] {
  const all = new Map(live.map((item) => [keyOf(refOf(item)), item]));
  for (const item of proposed) {
    const existing = all.get(keyOf(refOf(item)));
    all.set(keyOf(refOf(item)), existing ? edit(existing, item) : item);
  }
  return [...all.values()];
}

function editedPolicy<Item extends Policy | OverridePolicy>(live: Item, { spec }: Item): Item {
  if (sameJson(live.spec, spec)) return live;
  return { ...live, spec, metadata: { ...live.metadata, generation: (live.metadata.generation ?? 1) + 1 } };
}

const editedCluster = (live: Cluster, proposed: Cluster): Cluster =>
  Cluster.parse(overlaySource(live, proposed));

function withEncodedData(secret: KubeObject): Record<string, unknown> {
  const { data, stringData } = secret;
  const encoded = Object.entries(isRecord(stringData) ? stringData : {}).map(([key, value]) => [
    key,
    Buffer.from(String(value)).toString("base64"),
  ]);
  return {
    ...without(secret, "stringData"),
    data: { ...(isRecord(data) && data), ...Object.fromEntries(encoded) },
  };
}
