const MIN_LIFE_MS = 1000;
/** An answer is kept this many times as long as it took, so that asking takes a small part of the time. */
const LIFE_PER_COST = 4;

/** Shares the answer to a costly question among those who ask within a moment of each other. */
export class Recent<Answer> {
  readonly #ask: (key: string) => Promise<Answer>;
  readonly #answers = new Map<string, Promise<Answer>>();

  constructor(ask: (key: string) => Promise<Answer>) {
    this.#ask = ask;
  }

  get(key: string): Promise<Answer> {
    const known = this.#answers.get(key);
    if (known) return known;

    const began = performance.now();
    const forget = () => this.#answers.delete(key);
    const keep = () =>
      setTimeout(forget, Math.max(MIN_LIFE_MS, LIFE_PER_COST * (performance.now() - began))).unref();
    const answer = this.#ask(key);
    this.#answers.set(key, answer);
    answer.then(keep, forget);
    return answer;
  }
}
