import type { Amounts } from "@skerry/kube";
import type { NodeIdentity, NodeTest } from "./node-test.ts";
import type { Pod } from "./pod.ts";

export interface Node extends NodeIdentity {
  readonly allocatable: Amounts;
  /** Negative where more is asked for than there is. */
  readonly free: Amounts;
}

/** In a member with room, these few nodes are usually enough to show it. */
const FIRST_ROWS = 4;

/** No workload has more replicas. */
const MAX_SLOTS = 2 ** 31 - 1;

/** What is free on each node of a member, a column for each resource, since a decision reads every row. */
export class NodeTable {
  readonly #nodes: readonly Node[];
  readonly #free = new Map<string, Float64Array>();
  readonly #allocatable = new Map<string, number>();
  readonly #totals = new Map<string, { allocatable: number; free: number }>();
  readonly #tested = new WeakMap<NodeTest, Int32Array>();
  readonly #slots: Int32Array;

  constructor(nodes: readonly Node[]) {
    this.#nodes = nodes;
    this.#slots = new Int32Array(nodes.length);
  }

  /** How many more pods fit, or at least enough. */
  count(pod: Pod, enough = Infinity): number {
    const rows = this.#nodes.length;
    const first = enough < Infinity ? Math.min(rows, FIRST_ROWS) : rows;
    const some = this.#countIn(pod, 0, first);
    return some >= enough || first === rows ? some : some + this.#countIn(pod, first, rows);
  }

  /** Takes room for pods, from the emptiest nodes as kube-scheduler would. Returns how many did not fit. */
  take(pod: Pod, count: number): number {
    const total = this.count(pod);
    const slots = this.#slots;
    const fitting = Math.min(count, total);
    const takeFrom = (row: number, pods: number) => {
      for (const { resource, amount } of pod.requests) {
        const column = this.#column(resource);
        column[row] = (column[row] ?? 0) - pods * amount;
      }
      slots[row] = (slots[row] ?? 0) - pods;
      return pods;
    };

    let left = fitting;
    for (let row = 0; row < slots.length && fitting > 0; row++) {
      const pods = Math.floor((fitting * (slots[row] ?? 0)) / total);
      if (pods > 0) left -= takeFrom(row, pods);
    }
    while (left > 0) left -= takeFrom(indexOfMost(slots), 1);
    this.#totals.clear();
    return count - fitting;
  }

  /** Some node could run the pod if it were empty, so an autoscaler that adds its like would help. */
  couldHost(pod: Pod): boolean {
    const admits = this.#admitting(pod);
    return this.#nodes.some(
      ({ allocatable }, row) =>
        admits[row] && pod.requests.every(({ resource, amount }) => (allocatable[resource] ?? 0) >= amount),
    );
  }

  /** The part of a resource that would be in use, from 0 to 1, after a further amount of it is. */
  load(resource: string, further: number): number | undefined {
    let totals = this.#totals.get(resource);
    if (!totals) {
      const allocatable =
        this.#allocatable.get(resource) ??
        this.#nodes.reduce((sum, node) => sum + (node.allocatable[resource] ?? 0), 0);
      this.#allocatable.set(resource, allocatable);
      totals = {
        allocatable,
        free: this.#column(resource).reduce((sum, amount) => sum + Math.max(0, amount), 0),
      };
      this.#totals.set(resource, totals);
    }
    const { allocatable, free } = totals;
    if (allocatable <= 0 || allocatable === Infinity) return undefined;
    return Math.min(1, Math.max(0, (allocatable - free + further) / allocatable));
  }

  /** How many pods fit in a range of rows. It leaves each row's figure in `#slots`. */
  #countIn(pod: Pod, from: number, to: number): number {
    const slots = this.#slots;
    let bounds = this.#admitting(pod);
    let total = 0;
    // Every pod asks for `pods`, so this runs at least once.
    for (const { resource, amount } of pod.requests) {
      total = narrow(slots, bounds, this.#column(resource), amount, from, to);
      bounds = slots;
    }
    return total;
  }

  #column(resource: string): Float64Array {
    let column = this.#free.get(resource);
    if (!column)
      this.#free.set(resource, (column = Float64Array.from(this.#nodes, ({ free }) => free[resource] ?? 0)));
    return column;
  }

  /** The most pods for each node that admits the pod, and 0 for the others. */
  #admitting({ nodes: test }: Pod): Int32Array {
    let admits = this.#tested.get(test);
    if (!admits) {
      admits = Int32Array.from(this.#nodes, (node) => (test(node) ? MAX_SLOTS : 0));
      this.#tested.set(test, admits);
    }
    return admits;
  }
}

function indexOfMost(counts: Int32Array): number {
  let best = 0;
  for (let index = 1; index < counts.length; index++)
    if ((counts[index] ?? 0) > (counts[best] ?? 0)) best = index;
  return best;
}

/** Bounds each row's slots by one resource, and returns their sum. A decision spends most of its time here. */
function narrow(
  slots: Int32Array,
  bounds: Int32Array,
  free: Float64Array,
  amount: number,
  from: number,
  to: number,
): number {
  let total = 0;
  for (let row = from; row < to; row++) {
    const bound = bounds[row] ?? 0;
    const pods = (free[row] ?? 0) / amount;
    const fit = pods < bound ? (pods > 0 ? pods | 0 : 0) : bound;
    slots[row] = fit;
    total += fit;
  }
  return total;
}
