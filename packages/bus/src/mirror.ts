import { Changes } from "./changes.ts";
import type { Entry } from "./record.ts";

/** A topic's state in memory, kept current. Its values are shared between readers: do not change them. */
export class Mirror<Value> {
  readonly changes = new Changes<[key: string]>();
  /**
   * No message is on its way. Only then is a key's absence informative: a value that is replaced
   * moves to the end of the stream, behind values that were written after it.
   */
  readonly drained = new Changes<[]>();
  readonly #values = new Map<string, Value>();
  #isDrained = false;

  get isDrained(): boolean {
    return this.#isDrained;
  }

  get(key: string): Value | undefined {
    return this.#values.get(key);
  }

  keys(): IterableIterator<string> {
    return this.#values.keys();
  }

  accept({ key, value }: Entry<Value>): void {
    this.#isDrained = false;
    if (value === undefined) this.#values.delete(key);
    else this.#values.set(key, value);
    this.changes.tell(key);
  }

  drain(): void {
    this.#isDrained = true;
    this.drained.tell();
  }
}
