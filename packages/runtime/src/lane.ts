import { splitKey } from "@skerry/kube";

/** Keys that wait. Namespaces take turns, so a flood in one delays another by one key. Within each, the first come is first served. */
export class Lane {
  readonly #namespaces = new Map<string, Set<string>>();
  #size = 0;

  get size(): number {
    return this.#size;
  }

  has(key: string): boolean {
    return this.#namespaces.get(splitKey(key).namespace)?.has(key) ?? false;
  }

  add(key: string): void {
    const { namespace } = splitKey(key);
    const keys = this.#namespaces.get(namespace) ?? new Set<string>();
    if (!keys.has(key)) this.#size++;
    this.#namespaces.set(namespace, keys.add(key));
  }

  delete(key: string): void {
    const { namespace } = splitKey(key);
    const keys = this.#namespaces.get(namespace);
    if (!keys?.delete(key)) return;
    this.#size--;
    if (keys.size === 0) this.#namespaces.delete(namespace);
  }

  /** Removes the next key that is not busy, and sends its namespace to the back. */
  take(isBusy: (key: string) => boolean): string | undefined {
    for (const [namespace, keys] of this.#namespaces) {
      for (const key of keys) {
        if (isBusy(key)) continue;
        this.#namespaces.delete(namespace);
        this.#namespaces.set(namespace, keys);
        this.delete(key);
        return key;
      }
    }
    return undefined;
  }
}
