import { type Amounts, memoized } from "@skerry/kube";
import { type Node, NodeTable } from "./node-table.ts";
import type { Pod } from "./pod.ts";
import { admittedBy, type Quota } from "./quota.ts";

export interface Stock {
  readonly nodes: readonly Node[];
  readonly quotas: readonly Quota[];
}

/** A workload's pods that the nodes' figures already count. */
export interface Running {
  readonly count: number;
  /** What they use, by node, where that is known. */
  readonly nodes?: Readonly<Record<string, Amounts>> | undefined;
}

const scoredOf = memoized(({ requests }: Pod) => [
  ...["cpu", "memory"]
    .filter((name) => !requests.some(({ resource }) => resource === name))
    .map((resource) => ({ resource, amount: 0 })),
  ...requests.filter(({ resource }) => resource !== "pods"),
]);

interface Promised {
  readonly pod: Pod;
  count: number;
}

/**
 * One member's free room: what its nodes and quotas have left, less what is reserved for replicas that
 * were decided and have no node yet. It is an estimate, and the member's scheduler has the last word.
 */
export class Room {
  readonly #reservations = new Map<string, Readonly<Promised>>();
  /** The same, summed by the pod's id. */
  readonly #promised = new Map<string, Promised>();
  readonly #unfit = new Map<string, number>();
  #stock: Stock;
  #table: NodeTable | undefined;

  constructor(stock: Stock) {
    this.#stock = stock;
  }

  restock(stock: Stock): void {
    this.#stock = stock;
    this.#table = undefined;
  }

  /** Replaces a workload's reservation. */
  reserve(key: string, pod: Pod | undefined, count: number): void {
    const before = this.#reservations.get(key);
    const after = pod && count > 0 ? { pod, count } : undefined;
    if (before?.pod.id === after?.pod.id && before?.count === after?.count) return;

    if (after) this.#reservations.set(key, after);
    else this.#reservations.delete(key);
    if (before) this.#promise(before.pod, -before.count);
    if (after) this.#promise(after.pod, after.count);
  }

  /** The most replicas that the member can run, counting those that the workload runs or has reserved. A figure of `enough` or more may be too low. */
  capacityFor(key: string, pod: Pod, running: Running, enough = Infinity): number {
    const reserved = this.#reservations.get(key)?.count ?? 0;
    const onNodes =
      this.#nodes().count(pod, enough) - (this.#unfit.size > 0 ? (this.#unfit.get(pod.id) ?? 0) : 0);
    return running.count + Math.max(0, reserved + Math.min(onNodes, this.quotaFor(pod)));
  }

  /** The same for a workload whose pods are about to be replaced by ones with other needs. */
  capacityAfterChange(key: string, pod: Pod, running: Running): number {
    const { nodes: used } = running;
    if (!used) return this.couldHost(pod) ? this.capacityFor(key, pod, running) : 0;

    const freed = this.#stock.nodes.map((node) => {
      const own = Object.entries(used[node.name ?? ""] ?? {});
      const credited = own.map(
        ([resource, amount]) => [resource, (node.free[resource] ?? 0) + amount] as const,
      );
      return own.length > 0 ? { ...node, free: { ...node.free, ...Object.fromEntries(credited) } } : node;
    });
    const own = this.#reservations.get(key);
    const table = new NodeTable(freed);
    for (const other of this.#promised.values()) {
      table.take(other.pod, other.count - (other.pod.id === own?.pod.id ? own.count : 0));
    }
    return Math.min(table.count(pod), running.count + Math.max(0, (own?.count ?? 0) + this.quotaFor(pod)));
  }

  /** How many more pods the namespace's quotas admit. Negative if more are promised than they do. */
  quotaFor(pod: Pod): number {
    if (this.#stock.quotas.length === 0) return Infinity;
    const quotas = this.#stock.quotas.filter(({ namespace }) => namespace === pod.namespace);
    return quotas.length > 0 ? admittedBy(quotas, pod, [...this.#promised.values()]) : Infinity;
  }

  couldHost(pod: Pod): boolean {
    return this.#nodes().couldHost(pod);
  }

  /** The part in use of CPU, memory and each extended resource that the pod asks for, after further pods. */
  loadAfter(pod: Pod, further: number): number[] {
    return scoredOf(pod)
      .map(({ resource, amount }) => this.#nodes().load(resource, further * amount))
      .filter((part) => part !== undefined);
  }

  #promise(pod: Pod, change: number): void {
    const promised = this.#promised.get(pod.id) ?? { pod, count: 0 };
    promised.count += change;
    if (promised.count > 0) this.#promised.set(pod.id, promised);
    else this.#promised.delete(pod.id);

    // Which nodes a reservation took is not kept, so giving one back means packing them all again.
    if (change < 0) this.#table = undefined;
    if (this.#table) this.#pack(this.#table, pod, change);
  }

  #nodes(): NodeTable {
    if (this.#table) return this.#table;
    const table = (this.#table = new NodeTable(this.#stock.nodes));
    this.#unfit.clear();
    for (const { pod, count } of this.#promised.values()) this.#pack(table, pod, count);
    return table;
  }

  #pack(table: NodeTable, pod: Pod, count: number): void {
    const unfit = table.take(pod, count);
    if (unfit > 0) this.#unfit.set(pod.id, (this.#unfit.get(pod.id) ?? 0) + unfit);
  }
}
