import type { Writer } from "@skerry/bus";
import { type Collection, groupKindOf, keyOf, type Kube, type KubeObject, refOf, watch } from "@skerry/kube";

/** Enough to keep the broker busy. Beyond it the watch waits, which bounds memory. */
const MAX_IN_FLIGHT = 64;

export interface Publication<Value, Memo> {
  readonly kube: Kube;
  readonly collection: Collection;
  readonly writer: Writer<Value, Memo>;
  /** The record's key, given the object's. It may only add a prefix. */
  keyFor(key: string): string;
  /** Undefined for an object that is not to be published. */
  recordOf(object: KubeObject): Value | undefined;
  isCurrent(memo: Memo, record: Value): boolean;
  /** A record is about to be written, or deleted. That waits for what this returns. */
  changing?(key: string, record: Value | undefined): Promise<unknown> | undefined;
  /** A record was written, or deleted. */
  changed?(key: string, before: Memo | undefined, record: Value | undefined): Promise<void>;
  /** The bus now holds the whole collection. */
  listed(): Promise<void>;
  /** The watch tries again unless this throws. */
  failed(error: unknown): Promise<void>;
}

/** Keeps the bus equal to one collection, writing only what differs, until the signal aborts. */
export async function publishKind<Value, Memo>(publication: Publication<Value, Memo>, signal: AbortSignal) {
  const { writer, collection } = publication;
  const prefix = publication.keyFor(`${groupKindOf(collection)}/`);
  const inFlight: Promise<void>[] = [];
  let unseen = new Set<string>();

  const flush = () => Promise.all(inFlight.splice(0));
  const store = async (key: string, record: Value | undefined) => {
    unseen.delete(key);
    const before = writer.get(key);
    const current = before === undefined ? !record : record && publication.isCurrent(before, record);
    if (current) return;

    const after = publication.changing?.(key, record);
    const write = record ? writer.put(key, record, after) : writer.delete(key, after);
    const done = write.then(() => publication.changed?.(key, before, record));
    // The next flush throws the failure, and it has ended the session meanwhile.
    done.catch(() => undefined);
    if (inFlight.push(done) >= MAX_IN_FLIGHT) await flush();
  };

  for await (const event of watch(publication.kube, collection, signal)) {
    if (signal.aborted) break;
    switch (event.type) {
      case "listing":
        unseen = new Set(writer.keys().filter((key) => key.startsWith(prefix)));
        break;
      case "present":
      case "deleted": {
        const record = event.type === "present" ? publication.recordOf(event.object) : undefined;
        await store(publication.keyFor(keyOf(refOf(event.object))), record);
        break;
      }
      case "listed":
        for (const key of unseen) await store(key, undefined);
        await flush();
        await publication.listed();
        break;
      case "failed":
        await publication.failed(event.error);
        break;
    }
  }
  await flush();
}
