import type { Writer } from "@skerry/bus";
import { type Collection, groupKindOf, keyOf, type KubeObject, refOf } from "@skerry/kube";

/** Enough to keep the broker busy. Beyond it the watch waits, which bounds memory. */
const MAX_IN_FLIGHT = 64;

/** How the objects of one collection become records. */
export interface Recipe<Value, Memo> {
  readonly collection: Collection;
  readonly writer: Writer<Value, Memo>;
  /** What a record's key has before its object's. */
  readonly prefix: string;
  /** Undefined for an object that is not to be published. */
  recordOf(object: KubeObject): Value | undefined;
  isCurrent(memo: Memo, record: Value): boolean;
  /** That of the object which the record was made from, where the memo has it. */
  revisionOf(memo: Memo): string | undefined;
  /** A record is about to be written, or deleted. That waits for what this returns. */
  changing?(key: string, record: Value | undefined): Promise<unknown> | undefined;
  /** A record was written, or deleted. */
  changed?(key: string, before: Memo | undefined, record: Value | undefined): Promise<void>;
}

/** One collection's records on the bus, by their objects' keys. Only what differs is written. */
export class KindRecords<Value, Memo> {
  readonly name: string;
  readonly #recipe: Recipe<Value, Memo>;
  #inFlight: Promise<void>[] = [];

  constructor(recipe: Recipe<Value, Memo>) {
    this.name = `${recipe.prefix}${groupKindOf(recipe.collection)}`;
    this.#recipe = recipe;
  }

  keys(): string[] {
    const { writer, prefix } = this.#recipe;
    const start = `${this.name}/`;
    return writer.keys().flatMap((key) => (key.startsWith(start) ? key.slice(prefix.length) : []));
  }

  revisions(): Map<string, string> {
    const recipe = this.#recipe;
    const revisionAt = (key: string) => {
      const memo = recipe.writer.get(recipe.prefix + key);
      return (memo === undefined ? undefined : recipe.revisionOf(memo)) ?? "";
    };
    return new Map(this.keys().map((key) => [key, revisionAt(key)]));
  }

  isPublished(object: KubeObject): boolean {
    return this.#recipe.recordOf(object) !== undefined;
  }

  /** Begins the write at once. The caller is to wait for what is returned before the next. */
  accept(object: KubeObject, exists: boolean): Promise<void> | undefined {
    return this.#write(keyOf(refOf(object)), exists ? this.#recipe.recordOf(object) : undefined);
  }

  remove(key: string): Promise<void> | undefined {
    return this.#write(key, undefined);
  }

  /** Resolves when all that has been written so far is stored. */
  stored(): Promise<unknown> {
    return Promise.all(this.#inFlight);
  }

  async flush(): Promise<void> {
    await this.stored();
    this.#inFlight = [];
  }

  #write(objectKey: string, record: Value | undefined): Promise<void> | undefined {
    const recipe = this.#recipe;
    const [{ writer }, key] = [recipe, recipe.prefix + objectKey];
    const before = writer.get(key);
    const current = before === undefined ? !record : record && recipe.isCurrent(before, record);
    if (current) return undefined;

    const after = recipe.changing?.(key, record);
    const write = record ? writer.put(key, record, after) : writer.delete(key, after);
    const done = write.then(() => recipe.changed?.(key, before, record));
    // The next flush throws the failure, and it has ended the session meanwhile.
    done.catch(() => undefined);
    return this.#inFlight.push(done) >= MAX_IN_FLIGHT ? this.flush() : undefined;
  }
}
