import { UserError } from "@skerry/kube";
import { type Event, EVENT_ID, getScalarValue, SCALAR_STYLE, type ScalarEvent } from "js-yaml";
import { type Budget, MAX_DEPTH, MAX_VALUES, PASS_LESS } from "./limits.ts";
import { resolvePlain, type Scalar } from "./scalar.ts";
import { lineCounter, type Piece } from "./split.ts";
import { parseSyntax, syntaxError } from "./syntax.ts";
import { type Fields, isFields, isList, type Tree } from "./tree.ts";

const RESOLVED_TAG = /^!!(null|bool|int|float)$/;

/** The documents of a piece, with aliases and merge keys resolved. There are several only around a `...`. */
export const compose = (piece: Piece, budget: Budget): Tree[] => new Composer(piece, budget).documents();

/** The parser's own loader forgets lines, and does not bound what aliases expand to. */
class Composer {
  readonly #piece: Piece;
  readonly #budget: Budget;
  readonly #source: string;
  readonly #events: Iterator<Event, undefined>;
  readonly #lineAt: (offset: number) => number;
  readonly #anchors = new Map<string, Tree>();

  constructor(piece: Piece, budget: Budget) {
    const { source, events } = parseSyntax(piece, budget);
    this.#piece = piece;
    this.#budget = budget;
    this.#source = source;
    this.#events = events.values();
    this.#lineAt = lineCounter(source, piece.line);
  }

  documents(): Tree[] {
    const documents: Tree[] = [];
    while (this.#events.next().value) documents.push(...this.#list(0));
    return documents;
  }

  /** The next value, or undefined at the end of the collection that holds it. */
  #next(depth: number): Tree | undefined {
    const event = this.#events.next().value;
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return undefined;
    const anchor = event.anchorStart < 0 ? "" : this.#source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(anchor, this.#lineAt(event.anchorStart), depth);

    const line = this.#lineAt(event.type === EVENT_ID.SCALAR ? event.valueStart : event.start);
    if (--this.#budget.values < 0) {
      throw new UserError(`${this.#piece.file}:${line}: the input has over ${MAX_VALUES} values`, PASS_LESS);
    }
    const value =
      event.type === EVENT_ID.SCALAR
        ? this.#scalar(event, line)
        : event.type === EVENT_ID.SEQUENCE
          ? this.#list(depth + 1)
          : this.#fields(depth + 1);
    if (anchor) this.#anchors.set(anchor, { line, value });
    return { line, value };
  }

  #scalar(event: ScalarEvent, line: number): Scalar {
    const text = getScalarValue(this.#source, event);
    const tag = event.tagStart < 0 ? "" : this.#source.slice(event.tagStart, event.tagEnd);
    if (tag === "!!binary") return Buffer.from(text, "base64").toString();
    if (tag ? !RESOLVED_TAG.test(tag) : event.style !== SCALAR_STYLE.PLAIN) return text;
    const value = resolvePlain(text);
    if (Number.isNaN(value)) throw this.#error(line, `${text} is not a number that JSON can hold`);
    return value;
  }

  #list(depth: number): Tree[] {
    const items: Tree[] = [];
    for (let item = this.#next(depth); item; item = this.#next(depth)) items.push(item);
    return items;
  }

  #fields(depth: number): Fields {
    const fields = new Map<string, Tree>();
    const written = new Map<string, number>();
    for (let key = this.#next(depth); key; key = this.#next(depth)) {
      const name = this.#nameOf(key);
      const field = { line: key.line, value: this.#next(depth)?.value ?? null };
      if (name === "<<") {
        this.#merge(fields, field);
      } else if (written.has(name)) {
        throw new UserError(
          `${this.#piece.file}:${key.line}: duplicate key "${name}", first on line ${written.get(name)}`,
          "Remove one of them, or put a line of --- between two objects.",
        );
      } else {
        written.set(name, key.line);
        fields.set(name, field);
      }
    }
    return fields;
  }

  #nameOf({ line, value }: Tree): string {
    if (value === null || isList(value) || isFields(value)) throw this.#error(line, "a key must be a string");
    return typeof value === "object" ? value.$int64 : String(value);
  }

  /** As in kubectl, and against the specification, what is merged replaces a key that is written above it. */
  #merge(fields: Map<string, Tree>, merged: Tree): void {
    for (const { value } of isList(merged.value) ? merged.value.toReversed() : [merged]) {
      if (!isFields(value)) throw this.#error(merged.line, "<< takes a mapping, or a list of them");
      for (const [name, field] of value) fields.set(name, field);
    }
  }

  #alias(anchor: string, line: number, depth: number): Tree {
    const target = this.#anchors.get(anchor);
    // The name is not repeated, since it may be a password that lacks its quotes.
    if (!target)
      throw this.#error(
        line,
        "no anchor is complete before this alias; text that begins with * needs quotes",
      );
    if (!this.#payFor(target, depth)) {
      throw new UserError(
        `${this.#piece.file}:${line}: *${anchor} makes the input too large or too deep`,
        "Use fewer aliases, above all inside what other aliases repeat.",
      );
    }
    return { line, value: target.value };
  }

  /** Charges for a copy as if it were written out, and stops as soon as a limit is passed. */
  #payFor({ value }: Tree, depth: number): boolean {
    const text = isFields(value) ? [...value.keys()].join("") : value;
    if (typeof text === "string") this.#budget.repeated -= text.length;
    if (--this.#budget.values < 0 || this.#budget.repeated < 0 || depth > MAX_DEPTH) return false;
    const children = isList(value) || isFields(value) ? [...value.values()] : [];
    return children.every((child) => this.#payFor(child, depth + 1));
  }

  #error(line: number, reason: string): UserError {
    return syntaxError(this.#piece, line, reason);
  }
}
