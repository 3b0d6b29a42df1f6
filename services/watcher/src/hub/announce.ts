import { clusters } from "@skerry/api";
import type { HubRecord } from "@skerry/bus";
import { groupKindOf, splitKey } from "@skerry/kube";
import type { Context } from "@skerry/runtime";
import type { HubWriter, Memo } from "./memo.ts";
import { type ClusterGist, gistOf, newsOf, newsOfFleet } from "./news.ts";

const CLUSTERS = `${groupKindOf(clusters)}/`;

export interface Audience {
  readonly context: Context;
  readonly writer: HubWriter;
  readonly hubId: string;
  /** False while a difference is no news: the bus is only learning what stands, or the hub is being restored. */
  isListening(): boolean;
}

/** Publishes what a record that is about to replace the stored one has to tell. Undefined if that is nothing. */
export function announce(
  audience: Audience,
  key: string,
  record: HubRecord | undefined,
): Promise<unknown> | undefined {
  const { context, writer, hubId } = audience;
  const [before, object] = [objectIn(writer.get(key)), record?.type === "object" ? record.object : undefined];
  const after = object && gistOf(object);
  const publishing: Promise<void>[] = [];

  const isCluster = key.startsWith(CLUSTERS);
  const [was, is] = [before?.uid, object?.metadata.uid];
  if (isCluster && was !== is) {
    const data = { cluster: splitKey(key).name };
    if (was) publishing.push(context.emit({ name: "cluster.left", data, occasion: was }));
    if (is) publishing.push(context.emit({ name: "cluster.joined", data, occasion: is }));
  }
  if (audience.isListening()) {
    const news = after ? newsOf(before?.gist, after) : [];
    if (isCluster && (was !== is || news.length > 0)) {
      const others = writer
        .keys()
        .filter((other) => other.startsWith(CLUSTERS) && other !== key)
        .map((other) => objectIn(writer.get(other))?.gist);
      const fleetWith = (own: typeof after) =>
        [...others, own].filter((gist): gist is ClusterGist => gist?.of === "cluster");
      news.push(...newsOfFleet(hubId, fleetWith(before?.gist), fleetWith(after)));
    }
    publishing.push(...news.map((item) => context.bus.emitter(item.source)(item)));
  }
  return publishing.length > 0 ? Promise.all(publishing) : undefined;
}

const objectIn = (memo: Memo | undefined) => (memo?.type === "object" ? memo : undefined);
