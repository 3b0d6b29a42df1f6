import type { Member, Request } from "../plugins/plugin.ts";

/**
 * Binpack goes by the policy's list, or else by name. Otherwise each object has an order of its own,
 * so that workloads of one replica do not pile up.
 */
export function inTieOrder(members: readonly Member[], { rules, workload }: Request): Member[] {
  if (rules.mode === "Divide" && rules.strategy === "Binpack") {
    return members.toSorted(
      (a, b) => (a.entry?.place ?? Number.MAX_VALUE) - (b.entry?.place ?? Number.MAX_VALUE),
    );
  }
  const seed = hashOf(workload.key, 0x811c9dc5);
  // Each hash carries its member's index in its low digits, since plain numbers sort several times faster.
  const orders = new Float64Array(members.length).map(
    (_, index) => hashOf(members[index]?.name ?? "", seed) * members.length + index,
  );
  const ordered: Member[] = [];
  for (const order of orders.sort()) {
    const member = members[order % members.length];
    if (member) ordered.push(member);
  }
  return ordered;
}

/** FNV-1a, with MurmurHash3's last step to scatter names that differ in one digit. A digest would cost more than the decision. */
function hashOf(text: string, seed: number): number {
  let hash = seed;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}
