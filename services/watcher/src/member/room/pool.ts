/** Keeps one instance of each distinct value, for as long as somebody holds it. */
export class Pool<Value> {
  readonly #keyOf: (value: Value) => string;
  readonly #held = new Map<string, { readonly value: Value; holders: number }>();

  constructor(keyOf: (value: Value) => string) {
    this.#keyOf = keyOf;
  }

  keys(): Iterable<string> {
    return this.#held.keys();
  }

  hold(value: Value): Value {
    const key = this.#keyOf(value);
    const entry = this.#held.get(key) ?? { value, holders: 0 };
    if (entry.holders++ === 0) this.#held.set(key, entry);
    return entry.value;
  }

  release(value: Value): void {
    const key = this.#keyOf(value);
    const entry = this.#held.get(key);
    if (entry && --entry.holders === 0) this.#held.delete(key);
  }
}
