import { Changes, type Observed, observedKey, type Writer } from "@skerry/bus";

const PREFIX = observedKey("copies", "");

/** Which objects in a member are Skerry's copies, as the writer of `observed` knows without reading it back. */
export class Copies {
  readonly changes = new Changes<[key: string]>();
  readonly comingsAndGoings = new Changes<[key: string]>();
  readonly #writer: Pick<Writer<Observed, string>, "get">;

  constructor(writer: Pick<Writer<Observed, string>, "get">) {
    this.#writer = writer;
  }

  has(key: string): boolean {
    return this.#writer.get(PREFIX + key) !== undefined;
  }

  /** To be told of each record that is written or deleted. */
  note(recordKey: string, change: "came" | "changed" | "went"): void {
    if (!recordKey.startsWith(PREFIX)) return;
    const key = recordKey.slice(PREFIX.length);
    this.changes.tell(key);
    if (change !== "changed") this.comingsAndGoings.tell(key);
  }
}
