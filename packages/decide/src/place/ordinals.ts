/** Each member of a divided StatefulSet has a block of ordinals of its own, for good. */
import type { PlacementSpec, Share } from "@skerry/api";
import type { Member } from "../plugins/plugin.ts";
import { indexByName } from "../shares.ts";

/** Part of every pod's and claim's name, so fixed for good. It is also the most replicas in one member. */
export const BLOCK_SIZE = 1000;

/** How many of the member's ordinals have a claim, and no replica. */
export function vacatedIn({ name, share }: Member, { ordinals }: PlacementSpec): number {
  const used = ordinals?.find((block) => block.name === name)?.used ?? 0;
  return Math.max(0, used - (share?.replicas ?? 0));
}

/** A member that has a copy already is served first, so that its pods keep their names. */
export function assignBlocks(
  shares: readonly Share[],
  before: PlacementSpec,
  afresh: boolean,
): PlacementSpec["ordinals"] {
  const blocks = indexByName(before.ordinals);
  for (const { name } of [...before.clusters, ...shares]) {
    if (!blocks.has(name)) blocks.set(name, { name, start: blocks.size * BLOCK_SIZE, used: 0 });
  }
  const replicas = new Map(shares.map((share) => [share.name, share.replicas ?? 0]));
  return [...blocks.values()].map((block) => ({
    ...block,
    used: Math.max(afresh ? 0 : block.used, replicas.get(block.name) ?? 0),
  }));
}
