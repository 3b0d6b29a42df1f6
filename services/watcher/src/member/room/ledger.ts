import type { KubeObject, WatchEvent } from "@skerry/kube";

/** What is kept of one collection. Each change returns the keys of the records that it may affect. */
export interface Ledger {
  set(object: KubeObject): readonly string[];
  delete(object: KubeObject): readonly string[];
}

export interface Keeper<Kept extends Ledger> {
  open(): Kept;
  /** It holds a whole list, and takes the place of the last one. */
  listed(ledger: Kept): void;
  touched(keys: readonly string[]): void;
  failed(error: unknown): void;
}

/** Each list fills a new ledger out of sight, so that nobody reads half of a count. */
export async function keepLedger<Kept extends Ledger>(
  events: AsyncIterable<WatchEvent>,
  keeper: Keeper<Kept>,
): Promise<void> {
  let ledger = keeper.open();
  let whole = false;
  for await (const event of events) {
    switch (event.type) {
      case "listing":
        [ledger, whole] = [keeper.open(), false];
        break;
      case "present":
      case "deleted": {
        const keys = event.type === "present" ? ledger.set(event.object) : ledger.delete(event.object);
        if (whole) keeper.touched(keys);
        break;
      }
      case "listed":
        whole = true;
        keeper.listed(ledger);
        break;
      case "failed":
        keeper.failed(event.error);
        break;
    }
  }
}
