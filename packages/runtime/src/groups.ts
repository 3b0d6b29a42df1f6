import type * as z from "zod";

/** Objects of one schema, parsed once and grouped by a name that is worked out from each. */
export class Groups<Item> {
  /** The keys of the objects that do not parse. */
  readonly unreadable = new Set<string>();
  readonly #schema: z.ZodType<Item>;
  readonly #nameOf: (item: Item) => string;
  readonly #groupOfKey = new Map<string, string>();
  readonly #groups = new Map<string, Map<string, Item>>();

  constructor(schema: z.ZodType<Item>, nameOf: (item: Item) => string) {
    this.#schema = schema;
    this.#nameOf = nameOf;
  }

  /** In the order of their keys, which is the same in every replica. */
  get(name: string): Item[] {
    const group = [...(this.#groups.get(name) ?? [])];
    return group.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
  }

  names(): IterableIterator<string> {
    return this.#groups.keys();
  }

  /** Stores or removes an object, and returns the groups that changed.  */
  set(key: string, object: unknown): Set<string> {
    const changed = new Set<string>();
    const before = this.#groupOfKey.get(key);
    if (before !== undefined) {
      this.#groupOfKey.delete(key);
      this.#groups.get(before)?.delete(key);
      if (this.#groups.get(before)?.size === 0) this.#groups.delete(before);
      changed.add(before);
    }
    const item = object === undefined ? undefined : this.#schema.safeParse(object).data;
    if (object !== undefined && item === undefined) this.unreadable.add(key);
    else this.unreadable.delete(key);
    if (item !== undefined) {
      const name = this.#nameOf(item);
      this.#groupOfKey.set(key, name);
      this.#groups.set(name, (this.#groups.get(name) ?? new Map<string, Item>()).set(key, item));
      changed.add(name);
    }
    return changed;
  }
}
