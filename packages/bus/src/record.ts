/**
 * How one key's value is laid out in a stream.
 *
 * The message on the key's subject is `{key, value}`, or `{key}` for a deletion. Where that is larger
 * than the broker allows, its bytes go first as parts, on `<subject>.~0` and so on, and the message on
 * the subject only counts them and gives their checksum. A reader never sees half of a value.
 */
import { createHash } from "node:crypto";
import * as z from "zod";
import { subjectOf } from "./subject.ts";
import type { Topic } from "./topic.ts";

const PART = /\.~\d+$/;

const Head = z.union([
  z.object({ key: z.string(), value: z.unknown().optional() }),
  z.object({ parts: z.int().min(1).max(100_000), checksum: z.string() }),
]);

export interface Entry<Value> {
  readonly key: string;
  /** Undefined: the key was deleted. */
  readonly value: Value | undefined;
}

export const partSubject = (subject: string, index: number): string => `${subject}.~${index}`;
export const isPart = (subject: string): boolean => PART.test(subject);

const checksumOf = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");

export function encode<Value>(entry: Entry<Value>, maxBytes: number): { head: Buffer; parts: Buffer[] } {
  const whole = Buffer.from(JSON.stringify(entry));
  if (whole.length <= maxBytes) return { head: whole, parts: [] };

  const parts = Array.from({ length: Math.ceil(whole.length / maxBytes) }, (_, index) =>
    whole.subarray(index * maxBytes, (index + 1) * maxBytes),
  );
  return { head: Buffer.from(JSON.stringify({ parts: parts.length, checksum: checksumOf(whole) })), parts };
}

/** Turns a topic's messages, in the stream's order, back into entries. */
export class Decoder<Value> {
  readonly #topic: Topic<Value>;
  readonly #parts = new Map<string, Buffer>();

  constructor(topic: Topic<Value>) {
    this.#topic = topic;
  }

  /** Undefined for a part. Throws for a message that is not an entry of this topic. */
  decode(subject: string, data: Uint8Array): Entry<Value> | undefined {
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
    if (isPart(subject)) {
      this.#parts.set(subject, bytes);
      return undefined;
    }
    const head = parseHead(bytes);
    const entry = "parts" in head ? parseHead(this.#assemble(subject, head)) : head;
    // The broker vouches for the subject and not for the body, so the two must agree.
    if (!("key" in entry) || subjectOf(this.#topic.prefix, entry.key) !== subject) {
      throw new Error("its key does not match its subject");
    }
    return {
      key: entry.key,
      value: entry.value === undefined ? undefined : this.#topic.schema.parse(entry.value),
    };
  }

  #assemble(subject: string, { parts, checksum }: { parts: number; checksum: string }): Buffer {
    const found: Buffer[] = [];
    // Not to the count that the head claims, which costs its sender nothing.
    for (let part; found.length < parts && (part = this.#parts.get(partSubject(subject, found.length)));) {
      this.#parts.delete(partSubject(subject, found.length));
      found.push(part);
    }
    const whole = Buffer.concat(found);
    if (checksumOf(whole) !== checksum) throw new Error("its parts are missing, or belong to a later value");
    return whole;
  }
}

function parseHead(bytes: Buffer): z.infer<typeof Head> {
  try {
    return Head.parse(JSON.parse(bytes.toString()));
  } catch {
    throw new Error("it is not a record"); // The parser's own message would quote the body.
  }
}
