import type { Amounts } from "@skerry/kube";
import type { NodeIdentity } from "./node-test.ts";
import type { Pod } from "./pod.ts";

export interface Node extends NodeIdentity {
  readonly allocatable: Amounts;
  /** Negative where more is asked for than there is. */
  readonly free: Amounts;
}

/** Pods differ in where they may run far less than in what they ask for, but users' text has no bound. */
const MAX_REMEMBERED_TESTS = 256;

/** What is free on each node of a member, a column for each resource, since a decision reads every row. */
export class NodeTable {
  readonly #nodes: readonly Node[];
  readonly #free = new Map<string, Float64Array>();
  readonly #allocatable = new Map<string, number>();
  readonly #admitting = new Map<string, readonly number[]>();

  constructor(nodes: readonly Node[]) {
    this.#nodes = nodes;
  }

  /** How many more pods fit. */
  count(pod: Pod): number {
    const columns = pod.requests.map(([resource]) => this.#column(resource));
    let total = 0;
    for (const row of this.#rowsFor(pod)) total += slotsIn(row, columns, pod);
    return total;
  }

  /** Takes room for pods, from the emptiest nodes as kube-scheduler would. Returns how many did not fit. */
  take(pod: Pod, count: number): number {
    const columns = pod.requests.map(([resource]) => this.#column(resource));
    const open = this.#rowsFor(pod)
      .map((row) => ({ row, slots: Math.min(slotsIn(row, columns, pod), 2 ** 31), taken: 0 }))
      .filter(({ slots }) => slots > 0);
    const total = open.reduce((sum, { slots }) => sum + slots, 0);
    const fitting = Math.min(count, total);

    let left = fitting;
    for (const node of open) left -= node.taken = Math.floor((fitting * node.slots) / total);
    if (left > 0) open.sort((a, b) => b.slots - b.taken - (a.slots - a.taken));
    for (const [rank, { row, taken }] of open.entries()) {
      const pods = taken + (rank < left ? 1 : 0);
      if (pods === 0) continue;
      for (const [index, column] of columns.entries()) {
        column[row] = (column[row] ?? 0) - pods * (pod.requests[index]?.[1] ?? 0);
      }
    }
    return count - fitting;
  }

  /** Some node could run the pod if it were empty, so an autoscaler that adds its like would help. */
  couldHost(pod: Pod): boolean {
    return this.#rowsFor(pod).some((row) =>
      pod.requests.every(([resource, amount]) => (this.#nodes[row]?.allocatable[resource] ?? 0) >= amount),
    );
  }

  /** The part of a resource that would be in use, from 0 to 1, after a further amount of it is. */
  load(resource: string, further: number): number | undefined {
    const allocatable =
      this.#allocatable.get(resource) ??
      this.#nodes.reduce((sum, node) => sum + (node.allocatable[resource] ?? 0), 0);
    this.#allocatable.set(resource, allocatable);
    if (allocatable <= 0 || allocatable === Infinity) return undefined;
    let free = 0;
    for (const amount of this.#column(resource)) free += Math.max(0, amount);
    return Math.min(1, Math.max(0, (allocatable - free + further) / allocatable));
  }

  #column(resource: string): Float64Array {
    let column = this.#free.get(resource);
    if (!column)
      this.#free.set(resource, (column = Float64Array.from(this.#nodes, ({ free }) => free[resource] ?? 0)));
    return column;
  }

  #rowsFor({ nodes: test }: Pod): readonly number[] {
    let rows = this.#admitting.get(test.id);
    if (!rows) {
      if (this.#admitting.size >= MAX_REMEMBERED_TESTS) this.#admitting.clear();
      this.#admitting.set(
        test.id,
        (rows = this.#nodes.flatMap((node, row) => (test.admits(node) ? [row] : []))),
      );
    }
    return rows;
  }
}

function slotsIn(row: number, columns: readonly Float64Array[], { requests }: Pod): number {
  let slots = Infinity;
  for (let index = 0; index < columns.length; index++) {
    const fit = (columns[index]?.[row] ?? 0) / (requests[index]?.[1] ?? 1);
    if (fit < slots) slots = fit;
  }
  return slots > 0 ? Math.floor(slots) : 0;
}
