import { epochOf } from "@skerry/api";
import {
  type Bus,
  type Desired,
  desired,
  desiredKey,
  DISPATCHER,
  type Interest,
  interests,
  splitDesiredKey,
  type Writer,
} from "@skerry/bus";
import { digestOf, groupKindOf, splitKey } from "@skerry/kube";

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

/** What the dispatcher tells one member. */
export class Outbox {
  readonly #desired: Writer<Desired, ReturnType<typeof memoOf>>;
  readonly #interests: Writer<Interest, string>;

  static async open(bus: Bus, member: string, signal: AbortSignal): Promise<Outbox> {
    return new Outbox(
      await bus.writer(desired(member), memoOf, signal),
      await bus.writer(interests(member), ({ apiVersion }) => apiVersion, signal),
    );
  }

  private constructor(records: Writer<Desired, ReturnType<typeof memoOf>>, kinds: Writer<Interest, string>) {
    this.#desired = records;
    this.#interests = kinds;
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

  async put(key: string, record: Desired): Promise<void> {
    const { apiVersion, kind } = record.resource;
    const interest = desiredKey(DISPATCHER, groupKindOf(record.resource));
    const watched = this.#interests.get(interest);
    // A Placement on its way out may still name a version that the hub has since stopped preferring.
    if (watched === undefined || (watched !== apiVersion && record.action === "apply")) {
      await this.#interests.put(interest, { apiVersion, kind, scope: "copies" });
    }
    await this.#desired.put(desiredKey(DISPATCHER, key), record);
  }

  delete(key: string): Promise<void> {
    return this.#desired.delete(desiredKey(DISPATCHER, key));
  }

  /** Lets the member's watcher off the kinds that the hub no longer has any object of. */
  async dropInterests(sources: ReadonlySet<string>): Promise<void> {
    const used = new Set([...sources, ...this.keys()].map((key) => splitKey(key).groupKind));
    const unused = ownKeys(this.#interests.keys()).filter((groupKind) => !used.has(groupKind));
    await Promise.all(unused.map((groupKind) => this.#interests.delete(desiredKey(DISPATCHER, groupKind))));
  }
}

const ownKeys = (keys: readonly string[]) =>
  keys.map(splitDesiredKey).flatMap(({ producer, key }) => (producer === DISPATCHER ? [key] : []));
