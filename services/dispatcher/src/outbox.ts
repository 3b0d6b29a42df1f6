import { epochOf } from "@skerry/api";
import { type Desired, desired, desiredKey, DISPATCHER, splitDesiredKey, type Writer } from "@skerry/bus";
import { digestOf } from "@skerry/kube";
import type { Context } from "@skerry/runtime";

type WithoutContent<Record> = Record extends unknown ? Omit<Record, "content"> : never;

/** A desired record less its content, which for a Secret is costly to get. */
export type Heading = WithoutContent<Desired>;

/** A status write on the hub raises the revision and changes nothing, so it is no reason to send again. */
function memoOf(heading: Heading) {
  const version =
    heading.action === "apply" || heading.action === "hold" ? epochOf(heading.version) : heading.version;
  const edition = heading.action === "apply" ? heading.basis.edition : undefined;
  return { digest: heading.digest, edition, all: digestOf({ ...heading, version, content: undefined }) };
}

/** What the dispatcher tells one member about the objects in its share. */
export class Outbox {
  readonly #desired: Writer<Desired, ReturnType<typeof memoOf>>;

  static async open({ bus, shares }: Context, member: string, signal: AbortSignal): Promise<Outbox> {
    return new Outbox(await bus.writer(desired(member), memoOf, signal, shares));
  }

  private constructor(records: Writer<Desired, ReturnType<typeof memoOf>>) {
    this.#desired = records;
  }

  keys(): string[] {
    return ownKeys(this.#desired.keys());
  }

  digestOf(key: string): string | undefined {
    return this.#desired.get(desiredKey(DISPATCHER, key))?.digest;
  }

  editionOf(key: string): string | undefined {
    return this.#desired.get(desiredKey(DISPATCHER, key))?.edition;
  }

  holds(key: string, heading: Heading): boolean {
    return this.#desired.get(desiredKey(DISPATCHER, key))?.all === memoOf(heading).all;
  }

  put(key: string, record: Desired): Promise<void> {
    return this.#desired.put(desiredKey(DISPATCHER, key), record);
  }

  delete(key: string): Promise<void> {
    return this.#desired.delete(desiredKey(DISPATCHER, key));
  }
}

export const ownKeys = (keys: readonly string[]) =>
  keys.map(splitDesiredKey).flatMap(({ producer, key }) => (producer === DISPATCHER ? [key] : []));
