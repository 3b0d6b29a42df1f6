import { type Apply, AUTOSCALERS, type Mirror, type Observed, observedKey, scalerOf } from "@skerry/bus";
import { groupKindOf, keyOf, KindNotServed, type Kube } from "@skerry/kube";
import { Recent } from "./recent.ts";

const LISTING = observedKey("scalers", groupKindOf(AUTOSCALERS));

/** Which copies have an HPA in the member. */
export class Scalers {
  readonly #observed: Mirror<Observed>;
  readonly #targetOf = new Map<string, string>();
  readonly #counts = new Map<string, number>();
  readonly #asked: Recent<ReadonlySet<string | undefined>>;

  constructor(kube: Kube, observed: Mirror<Observed>, changed: (key: string) => void, signal: AbortSignal) {
    this.#observed = observed;
    this.#asked = new Recent(async (namespace) => {
      const listed = await kube.list({ ...AUTOSCALERS, namespace }, signal).catch((error: unknown) => {
        if (error instanceof KindNotServed) return [];
        throw error;
      });
      return new Set(listed.map((scaler) => scalerOf(scaler)?.target));
    });
    for (const key of observed.keys()) this.#accept(key);
    observed.changes.listen((key) => this.#accept(key).forEach(changed), signal);
  }

  /** Until the watcher has listed them once, as after the bus was wiped, the member itself is asked. */
  async has({ resource, replicasPath }: Apply): Promise<boolean> {
    if (!replicasPath || !resource.namespace) return false;
    const targets = this.#observed.get(LISTING) ? this.#counts : await this.#asked.get(resource.namespace);
    return targets.has(keyOf(resource));
  }

  /** Returns the targets that have gained or lost one. */
  #accept(key: string): string[] {
    if (!key.startsWith(`${LISTING}/`)) return [];
    const record = this.#observed.get(key);
    const [before, target] = [this.#targetOf.get(key), record?.type === "scaler" ? record.target : undefined];
    if (before) this.#count(before, -1);
    if (target) this.#count(target, 1);
    if (target) this.#targetOf.set(key, target);
    else this.#targetOf.delete(key);
    return [before, target].filter((one) => one !== undefined);
  }

  #count(target: string, change: number): void {
    const count = (this.#counts.get(target) ?? 0) + change;
    if (count > 0) this.#counts.set(target, count);
    else this.#counts.delete(target);
  }
}
