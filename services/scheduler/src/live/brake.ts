import { type Edit } from "@skerry/decide";
import { splitKey } from "@skerry/kube";
import type { HubView } from "@skerry/runtime";

/** Long enough to serve all the objects of one edit, and too short to outlive the facts by much. */
const MEMORY_MS = 5000;

/** Counts what an edit would withdraw across the fleet, before the first workload goes. */
export class Brake {
  readonly #view: HubView;
  readonly #limit: number;
  readonly #editOf: (key: string) => Edit | undefined;
  readonly #verdicts = new Map<string, { isLarge: boolean; at: number }>();

  /** @param editOf The edit for which an object would be withdrawn if nothing held it. */
  constructor(view: HubView, limit: number, editOf: (key: string) => Edit | undefined, signal: AbortSignal) {
    this.#view = view;
    this.#limit = limit;
    this.#editOf = editOf;
    view.fleetChanges.listen(() => this.#verdicts.clear(), signal);
    view.policyChanges.listen(() => this.#verdicts.clear(), signal);
  }

  isLarge(edit: Edit): boolean {
    const known = this.#verdicts.get(edit.name);
    if (known && performance.now() - known.at < MEMORY_MS) return known.isLarge;
    const isLarge = this.#count(edit) > this.#limit;
    this.#verdicts.set(edit.name, { isLarge, at: performance.now() });
    return isLarge;
  }

  #count({ name, namespace }: Edit): number {
    let count = 0;
    for (const key of this.#view.sourceKeys()) {
      if (namespace && splitKey(key).namespace !== namespace) continue;
      if (this.#editOf(key)?.name === name && ++count > this.#limit) break;
    }
    return count;
  }
}
