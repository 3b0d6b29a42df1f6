/** Where a host that is out of the hub's hands may still have accounts. Its charter, which lists them, cannot be read. */
import type { VirtualNodeSet, VirtualNodeStatus } from "@skerry/api";
import type { Trouble } from "@skerry/runtime";

/** Waiting would not bring such a member into reach. */
export const isOutOfHand = ({ reason }: Trouble): boolean => ["UnknownMember", "PullMember"].includes(reason);

const CLOSED = "AccountClosed";

/** The node stays in the status, since its pods' copies still run in the member. */
export const asClosed = (node: VirtualNodeStatus): VirtualNodeStatus => ({
  ...node,
  reason: CLOSED,
  message: `its host's account in ${node.cluster} is closed, and the copies of its pods are left there`,
});

/** A host that is back in hand may be given the account again. */
export const asOpen = (node: VirtualNodeStatus): VirtualNodeStatus =>
  node.reason === CLOSED ? { ...node, reason: "Pending", message: "its kubelet has yet to act" } : node;

/**
 * With no report to replace them, the nodes in its status still name a member that was taken out of it.
 * A deleted set is the last record of its lenders, so it does not take a node's word that an account is closed.
 */
const lendersOf = ({ metadata, spec, status }: VirtualNodeSet) => [
  ...spec.clusters,
  ...(status?.nodes ?? [])
    .filter(({ reason }) => metadata.deletionTimestamp || reason !== CLOSED)
    .map(({ cluster }) => cluster),
];

/** Those that a set shows to have lent, and that no set wants any more. Any other may lend by a set that the hub has lost. */
export function spareLendersOf(sets: readonly VirtualNodeSet[]): string[] {
  const wanted = sets.flatMap(({ metadata, spec }) => (metadata.deletionTimestamp ? [] : spec.clusters));
  return [...new Set(sets.flatMap(lendersOf))].filter((member) => !wanted.includes(member));
}

/** Which deleted sets may end, and which lenders are waited for. A set waits only for its own. */
export function endingsOf(sets: readonly VirtualNodeSet[], unclosed: ReadonlyMap<string, Trouble>) {
  const loans = new Map([...unclosed].filter(([, cause]) => !isOutOfHand(cause)));
  const ended = sets
    .filter((set) => set.metadata.deletionTimestamp && !lendersOf(set).some((member) => loans.has(member)))
    .map(({ metadata }) => metadata.name);
  return { ended, loans, owed: [...loans.keys()].toSorted().flatMap((member) => loans.get(member) ?? [])[0] };
}
