const MIN_LIFE_MS = 1000;
/** An answer is kept this many times as long as it took, so that asking takes a small part of the time. */
const LIFE_PER_COST = 4;

/** Shares the answer to a costly question among those who ask within a moment of each other. */
export class Recent<Answer> {
  readonly #ask: (key: string) => Promise<Answer>;
  readonly #answers = new Map<string, { began: number; answer: Promise<Answer> }>();

  constructor(ask: (key: string) => Promise<Answer>) {
    this.#ask = ask;
  }

  /** @param since By `performance.now()`. The answer to a question that was put before then will not do. */
  get(key: string, since = 0): Promise<Answer> {
    const known = this.#answers.get(key);
    if (known && known.began >= since) return known.answer;

    const entry = { began: performance.now(), answer: this.#ask(key) };
    const forget = () => this.#answers.get(key) === entry && this.#answers.delete(key);
    const keep = () =>
      setTimeout(forget, Math.max(MIN_LIFE_MS, LIFE_PER_COST * (performance.now() - entry.began))).unref();
    this.#answers.set(key, entry);
    entry.answer.then(keep, forget);
    return entry.answer;
  }
}
