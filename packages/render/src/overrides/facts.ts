/** Compares chosen fields of an object before and after an override, wherever in it they are. */
import { digestOf, isRecord, valueAt } from "@skerry/kube";

export interface Field {
  /** Of the object that has the field. A list's entry goes by its name if it has one, so order is no change. */
  readonly place: string;
  readonly key: string;
  readonly value: unknown;
}

export interface Fact {
  readonly place: string;
  readonly value: unknown;
}

/** The fields at any depth whose keys are wanted. */
export function fieldsOf(document: unknown, isWanted: (key: string) => boolean): Field[] {
  const found: Field[] = [];
  function visit(node: unknown, place: string): void {
    if (Array.isArray(node)) {
      for (const [index, item] of node.entries()) {
        const name = valueAt(item, "name");
        visit(item, `${place}[${typeof name === "string" ? quoted(name) : index}]`);
      }
    } else if (isRecord(node)) {
      for (const [key, value] of Object.entries(node)) {
        if (isWanted(key)) found.push({ place, key, value });
        if (typeof value === "object") visit(value, within(place, key));
      }
    }
  }
  visit(document, "");
  return found;
}

/** The place of a field. An odd key is quoted, so that it cannot pass for two. */
export function within(place: string, key: string): string {
  const step = /^[A-Za-z]\w{0,62}$/.test(key) ? key : quoted(key);
  return place ? `${place}.${step}` : step;
}

/** A long name goes by its hash, since a place is repeated for all that is below it. */
const quoted = (name: string) => (name.length > 317 ? `#${digestOf(name)}` : JSON.stringify(name));

/** The labels and annotations with such keys, of the object and of every template in it. */
export function metadataFacts(document: unknown, isWanted: (key: string) => boolean): Fact[] {
  return fieldsOf(document, (key) => key === "labels" || key === "annotations").flatMap((map) =>
    Object.entries(isRecord(map.value) ? map.value : {})
      .filter(([key]) => isWanted(key))
      .map(([key, value]) => ({ place: within(within(map.place, map.key), key), value })),
  );
}

/** The place of a fact that one side has more often than the other. */
export function firstChange(before: readonly Fact[], after: readonly Fact[]): string | undefined {
  const balances = new Map<string, { place: string; balance: number }>();
  function count(facts: readonly Fact[], step: number) {
    for (const fact of facts) {
      const id = digestOf(fact);
      balances.set(id, { place: fact.place, balance: (balances.get(id)?.balance ?? 0) + step });
    }
  }
  count(after, 1);
  count(before, -1);
  return [...balances.values()].find(({ balance }) => balance !== 0)?.place;
}
