import { digestOf } from "@skerry/kube";

/** Chance that a seed decides. Each user has dice of its own, so that timing cannot change who gets which throw. */
export class Dice {
  readonly #identity: unknown;
  #throws = 0;

  constructor(seed: number, user: string) {
    this.#identity = [seed, user];
  }

  /** A whole number, with both ends included. */
  between(least: number, most: number): number {
    const bits = Number.parseInt(digestOf([this.#identity, this.#throws++]).slice(0, 12), 16);
    return least + (bits % (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    const item = items[this.between(0, items.length - 1)];
    if (item === undefined) throw new Error("there is nothing to pick from");
    return item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }
}
