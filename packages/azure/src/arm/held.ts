/**
 * One resource that many parties edit. All their edits go in one write, under If-Match, and are made again on a
 * fresh copy if somebody else wrote first. Where Azure refuses the write, halving finds whose edit it was, so one
 * party's mistake holds up no other.
 */
import { sameJson, valueAt } from "@skerry/kube";
import type * as z from "zod";
import type { Arm } from "./client.ts";
import { ArmError, asError, hasStatus } from "./error.ts";

const MAX_RACES = 5;

interface Stored {
  readonly id: string;
  readonly etag?: string | undefined;
  readonly properties: { readonly provisioningState?: string | undefined };
}

/** Pure. It gives back its argument where it has nothing to change, and throws where it cannot be made. */
export type Edit<Resource> = (resource: Resource) => Resource;

export interface Holding<Resource> {
  readonly schema: z.ZodType<Resource>;
  /** What is edited while there is none. */
  readonly blank: Resource;
  /** For a resource that a PUT does not always suit. It gives undefined if it has deleted it. */
  readonly save?: (next: Resource, signal: AbortSignal) => Promise<Resource | undefined>;
  /** A refusal means that it is full, so no later edit is tried. */
  readonly fillsUp?: boolean;
}

/** Whether the fault may lie with one edit: a bad value, a link that the credential may not make, or a failed operation. */
const mayBeOfEdit = (error: Error): error is ArmError =>
  error instanceof ArmError &&
  (error.status === undefined || error.status === 400 || error.code === "LinkedAuthorizationFailed");

export const isBroken = ({ properties }: Stored): boolean => properties.provisioningState === "Failed";

const namesIn = (list: unknown) =>
  Array.isArray(list)
    ? list
        .flatMap((child) => valueAt(child, "name") ?? [])
        .map(String)
        .sort()
    : [];

/** False if somebody else has added or removed something since that write. Azure adds lists of its own. */
const isOnlyFrom = (found: Stored, written: Stored) =>
  sameJson(valueAt(found, "tags") ?? {}, valueAt(written, "tags") ?? {}) &&
  Object.entries(written.properties).every(([key, list]) =>
    sameJson(namesIn(list), namesIn(valueAt(found.properties, key))),
  );

export class Held<Resource extends Stored> {
  /** As it was last read or written. */
  stored: Resource | undefined;
  hasWritten = false;
  /** What the last `amend` could not write back after a failed operation, with the ETag that this left. */
  owed: Resource | undefined;
  readonly #arm: Arm;
  readonly #holding: Holding<Resource>;
  /** Azure keeps what a failed operation wrote. `stored` is then what was there before, with the new ETag. */
  #isSpoilt = false;

  constructor(arm: Arm, holding: Holding<Resource>, stored?: Resource) {
    [this.#arm, this.#holding, this.stored] = [arm, holding, stored];
  }

  get id(): string {
    return this.#holding.blank.id;
  }

  async read(signal: AbortSignal): Promise<Resource | undefined> {
    this.stored = await this.#arm.get(this.#holding.schema, this.id, signal);
    this.#isSpoilt = false;
    return this.stored;
  }

  /** Gives the cause for each party whose edit is not in place. */
  async amend<Party>(edits: Iterable<readonly [Party, Edit<Resource>]>, signal: AbortSignal) {
    const failures = new Map<Party, Error>();
    const batches = [[...edits]];
    let isSound = false;
    let hasCopy = this.stored !== undefined;
    /** Once it is known, no further write is tried. */
    let ofAll: Error | undefined;
    this.owed = undefined;

    for (let batch = batches.pop(); batch?.length; batch = batches.pop()) {
      for (let races = 0; ; races++) {
        const base = this.stored ?? this.#holding.blank;
        let next = base;
        const changers = batch.filter(([party, edit]) => {
          try {
            return next !== (next = edit(next));
          } catch (error) {
            failures.set(party, asError(error));
            return false;
          }
        });
        if (!isBroken(base) && (next === base || sameJson(next, base))) break;
        const error = ofAll ?? (await this.#write(next, signal));
        if (!error) [isSound, hasCopy] = [true, this.stored !== undefined];
        if (hasStatus(error, 412) && races < MAX_RACES) continue;
        if (!error) break;

        const isDivisible = !ofAll && !isBroken(base) && mayBeOfEdit(error);
        const half = Math.ceil(changers.length / 2);
        if (isDivisible && changers.length > 1) {
          batches.push(changers.slice(half), changers.slice(0, half));
          break;
        }
        for (const [party] of isBroken(base) ? batch : changers) failures.set(party, error);
        if (!isDivisible || (this.#holding.fillsUp && /Limit/i.test(error.code))) ofAll = error;
        // If it is refused with no edit at all, halving would only find each party at fault in turn.
        else if (!isSound && hasCopy && this.stored && batches.length > 1) {
          ofAll = await this.#write(this.stored, signal);
          isSound = !ofAll;
        }
        break;
      }
    }
    if (this.#isSpoilt && this.stored) await this.#undo(this.stored, hasCopy, signal);
    return failures;
  }

  /** Or the edit that failed would be part of every later write. What never came to be is deleted. */
  async #undo(before: Resource, hasExisted: boolean, signal: AbortSignal): Promise<void> {
    if (hasExisted) await this.#write(before, signal);
    else await this.#arm.delete(this.id, before.etag, signal).catch(() => undefined);
    if (!this.#isSpoilt) return;
    if (hasExisted) this.owed = this.stored;
    await this.read(signal).catch(() => undefined);
  }

  async #write(next: Resource, signal: AbortSignal): Promise<Error | undefined> {
    const { schema, save, blank } = this.#holding;
    try {
      // A list may trail behind, and a PUT without an ETag would replace what it has missed.
      if (!this.stored && (await this.read(signal)))
        return new ArmError(this.id, 412, { code: "AlreadyExists" });
      this.hasWritten = true;
      this.stored = await (save ? save(next, signal) : this.#arm.put(schema, this.id, next, signal));
      this.#isSpoilt = false;
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      const hasRun = error instanceof ArmError && error.status === undefined;
      if (!hasRun && !hasStatus(error, 412)) return asError(error);
      const before = this.stored ?? blank;
      const fresh = await this.read(signal).catch(asError);
      if (fresh instanceof Error) return fresh;
      if (hasRun && fresh && isBroken(fresh) && !isBroken(before) && isOnlyFrom(fresh, next))
        [this.stored, this.#isSpoilt] = [{ ...before, etag: fresh.etag }, true];
      return asError(error);
    }
  }
}
