import { type Entry, isPart } from "./record.ts";

/**
 * Where in the stream a mirror's values are, so that a writer in the same process need not read them again.
 *
 * It vouches only for the messages before the first that is no plain value. A tombstone or a part can be
 * cleared away without a word to the readers, so only the stream can say whether it is still there.
 */
export class Positions {
  readonly #sequences = new Map<string, number>();
  #end = 0;
  #isPlain = true;

  /** What follows this sequence has to be read from the stream. */
  get end(): number {
    return this.#end;
  }

  note(subject: string, sequence: number, entry: Entry<unknown> | undefined): void {
    if (!entry && !isPart(subject)) {
      // It does not parse, and so does not say whose value it has replaced.
      this.#sequences.clear();
      this.#end = 0;
    }
    this.#isPlain &&= entry?.value !== undefined;
    if (this.#isPlain) this.#end = sequence;
    if (!entry) return;
    if (this.#isPlain) this.#sequences.set(entry.key, sequence);
    else this.#sequences.delete(entry.key);
  }

  /** Each key whose value, at the moment that it is asked for, is from no later than `end`. */
  *upTo(end: number): Generator<[key: string, sequence: number]> {
    for (const [key, sequence] of this.#sequences) if (sequence <= end) yield [key, sequence];
  }
}
