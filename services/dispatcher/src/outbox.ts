import { epochOf } from "@skerry/api";
import {
  type Desired,
  desired,
  desiredKey,
  DISPATCHER,
  FLEET,
  splitDesiredKey,
  type Writer,
} from "@skerry/bus";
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
  /** Of the objects in no namespace, such as CRDs, which any replica's objects may wait for. */
  readonly #shared: ReadonlyMap<string, string | undefined>;

  /** @param sent Is told of each such object that any replica has sent. */
  static async open(
    { bus, shares }: Context,
    member: string,
    sent: (key: string) => void,
    signal: AbortSignal,
  ): Promise<Outbox> {
    const shared = new Map<string, string | undefined>();
    const note = ({ key, value }: { key: string; value: Desired | undefined }) => {
      if (value) shared.set(key, memoOf(value).edition);
      else shared.delete(key);
      ownKeys([key]).forEach(sent);
    };
    await bus.follow(desired(member), note, signal, FLEET);
    return new Outbox(await bus.writer(desired(member), memoOf, signal, shares), shared);
  }

  private constructor(
    records: Writer<Desired, ReturnType<typeof memoOf>>,
    shared: ReadonlyMap<string, string | undefined>,
  ) {
    this.#desired = records;
    this.#shared = shared;
  }

  keys(): string[] {
    return ownKeys(this.#desired.keys());
  }

  digestOf(key: string): string | undefined {
    return this.#desired.get(desiredKey(DISPATCHER, key))?.digest;
  }

  editionOf(key: string): string | undefined {
    const recordKey = desiredKey(DISPATCHER, key);
    const own = this.#desired.get(recordKey);
    return own ? own.edition : this.#shared.get(recordKey);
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
