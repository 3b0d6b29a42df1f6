import { randomBytes } from "node:crypto";

/**
 * Which keys have changed lately. A reader holds nothing but a revision, so one that is slow costs no
 * memory: it gets each key once however often that changed, or is told to start again.
 */
export class Journal {
  /** The revisions of two journals have nothing to do with one another. */
  readonly id = randomBytes(6).toString("hex");
  readonly #capacity: number;
  #keys: string[] = [];
  #forgotten = 0;

  /** @param capacity How many changes it remembers at least. */
  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get revision(): number {
    return this.#forgotten + this.#keys.length;
  }

  add(key: string): void {
    if (this.#keys.push(key) < 2 * this.#capacity) return;
    this.#keys = this.#keys.slice(this.#capacity);
    this.#forgotten += this.#capacity;
  }

  /** Undefined if that revision is forgotten, or never was. */
  since(revision: number): Set<string> | undefined {
    if (revision < this.#forgotten || revision > this.revision) return undefined;
    return new Set(this.#keys.slice(revision - this.#forgotten));
  }
}
