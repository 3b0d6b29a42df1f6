import type { WatchEvent } from "@skerry/kube";
import type { Item } from "./forms.ts";

export interface Change {
  readonly type: "ADDED" | "MODIFIED" | "DELETED";
  readonly item: Item;
}

const keyOf = ({ metadata: { namespace, name } }: Item) => `${namespace}/${name}`;

/** Turns a watch's events into news. Of a list after an outage, only what differs from before is told. */
export class Changes {
  readonly #known = new Map<string, Item>();
  #listing: Map<string, Item> | undefined;

  /** Undefined while a list is incomplete. */
  after(event: WatchEvent<Item>): Change[] | undefined {
    switch (event.type) {
      case "listing":
        this.#listing = new Map();
        return undefined;
      case "present":
        if (!this.#listing) return this.#see(event.object);
        this.#listing.set(keyOf(event.object), event.object);
        return undefined;
      case "listed": {
        const listed = this.#listing ?? new Map<string, Item>();
        this.#listing = undefined;
        const gone = [...this.#known].flatMap(([key, item]) => (listed.has(key) ? [] : this.#forget(item)));
        return [...gone, ...[...listed.values()].flatMap((item) => this.#see(item))];
      }
      case "deleted":
        return this.#forget(event.object);
      case "failed":
        return undefined;
    }
  }

  #see(item: Item): Change[] {
    const before = this.#known.get(keyOf(item));
    this.#known.set(keyOf(item), item);
    if (!before) return [{ type: "ADDED", item }];
    if (before.metadata.uid !== item.metadata.uid)
      return [
        { type: "DELETED", item: before },
        { type: "ADDED", item },
      ];
    return before.metadata.resourceVersion === item.metadata.resourceVersion
      ? []
      : [{ type: "MODIFIED", item }];
  }

  #forget(item: Item): Change[] {
    this.#known.delete(keyOf(item));
    return [{ type: "DELETED", item }];
  }
}
