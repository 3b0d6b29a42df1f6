/** The hub as it would be if the files were applied. */
import { type Cluster, isSecret, type Policy } from "@skerry/api";
import {
  isRecord,
  keyOf,
  type KubeObject,
  parseQuantity,
  refOf,
  sameJson,
  valueAt,
  without,
} from "@skerry/kube";
import type { Rules } from "./hub-state.ts";

export function overlayRules(live: Rules, proposed: Rules): Rules {
  return {
    policies: overlay(live.policies, proposed.policies, editedPolicy),
    profiles: overlay(live.profiles, proposed.profiles, (_, profile) => profile),
    fleet: overlay(live.fleet, proposed.fleet, editedCluster),
  };
}

/** The very object of the hub if the file would change nothing in it. A file without replicas leaves them as they are. */
export function overlaySource(live: KubeObject | undefined, proposed: KubeObject): KubeObject {
  if (!live) return proposed;
  const { labels, annotations } = proposed.metadata;
  const content = without(isSecret(proposed) ? withEncodedData(proposed) : proposed, "metadata", "status");
  if (isWithin({ ...content, metadata: { labels, annotations } }, live)) return live;

  const replicas = valueAt(live, "spec", "replicas");
  const spec =
    isRecord(proposed["spec"]) && replicas !== undefined
      ? { replicas, ...proposed["spec"] }
      : proposed["spec"];
  return { ...proposed, spec };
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

function editedPolicy(live: Policy, { spec }: Policy): Policy {
  if (sameJson(live.spec, spec)) return live;
  return { ...live, spec, metadata: { ...live.metadata, generation: (live.metadata.generation ?? 1) + 1 } };
}

const editedCluster = (live: Cluster, { metadata, spec }: Cluster): Cluster => ({
  ...live,
  metadata: { ...live.metadata, labels: { ...live.metadata.labels, ...metadata.labels } },
  spec: { ...live.spec, ...spec },
});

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

/** The hub adds defaults, drops what is empty, and writes quantities in its own way. */
function isWithin(part: unknown, whole: unknown): boolean {
  if (Array.isArray(part)) {
    const items: unknown[] = Array.isArray(whole) ? whole : [];
    return part.length === items.length && part.every((item, index) => isWithin(item, items[index]));
  }
  if (isRecord(part))
    return Object.entries(part).every(([key, value]) => isWithin(value, valueAt(whole, key)));
  if (whole === undefined) return !part;
  return part === undefined || part === whole || (parseQuantity(part) ?? Number.NaN) === parseQuantity(whole);
}
