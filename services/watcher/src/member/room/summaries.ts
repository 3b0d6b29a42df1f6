import { type KubeObject, type Metadata, sameJson } from "@skerry/kube";
import type { Ledger } from "./ledger.ts";

/** A ledger in which each object makes at most one record. */
export class Summaries<Summary> implements Ledger {
  readonly #keyOf: (metadata: Metadata) => string;
  readonly #summarise: (object: KubeObject) => Summary | undefined;
  readonly #summaries = new Map<string, Summary>();

  constructor(keyOf: (metadata: Metadata) => string, summarise: (object: KubeObject) => Summary | undefined) {
    this.#keyOf = keyOf;
    this.#summarise = summarise;
  }

  get(key: string): Summary | undefined {
    return this.#summaries.get(key);
  }

  keys(): Iterable<string> {
    return this.#summaries.keys();
  }

  set(object: KubeObject): string[] {
    const summary = this.#summarise(object);
    if (summary === undefined) return this.delete(object);
    const key = this.#keyOf(object.metadata);
    if (sameJson(summary, this.#summaries.get(key))) return [];
    this.#summaries.set(key, summary);
    return [key];
  }

  delete({ metadata }: KubeObject): string[] {
    const key = this.#keyOf(metadata);
    return this.#summaries.delete(key) ? [key] : [];
  }
}
