/**
 * Writes the status of users' objects. Unlike Skerry's own kinds, these may be refused by a schema or an
 * admission policy, or be stored otherwise than they were sent.
 */
import { type Reading, type Status, withoutBlanks } from "@skerry/interpret";
import { digestOf, hasCode, KindNotServed, type Kube, messageOf, sameJson } from "@skerry/kube";

/** How long a refusal stands before the hub is asked again, unless the object or its type is edited. */
const RETRY_MS = 10_000;
const MAX_MESSAGE = 1024;

/** A status that the object does not have yet. */
export interface News {
  readonly source: Reading;
  readonly status: Status;
}

type Answer =
  /** What the hub made of the status that was last sent. It may have pruned fields, or defaulted them. */
  | { readonly kind: "stored"; readonly sent: string; readonly stored: string }
  | { readonly kind: "refused"; readonly message: string; readonly basis: string; at: number };

const basisOf = ({ object: { metadata }, type }: Reading) =>
  `${metadata.uid} ${metadata.generation} ${type.digest}`;

export class SourceWriter {
  readonly #hub: Pick<Kube, "setStatus">;
  readonly #answers = new Map<string, Answer>();

  constructor(hub: Pick<Kube, "setStatus">) {
    this.#hub = hub;
  }

  /** Whether writing it could change anything. If not, an earlier refusal no longer matters. */
  isNews(key: string, { source, status }: News): boolean {
    const { object, type } = source;
    const [current, answer] = [object["status"] ?? {}, this.#answers.get(key)];
    // A custom object is stored as it is sent, zeros and all.
    const isSame = type.crd
      ? sameJson(status, current)
      : sameJson(withoutBlanks(status), withoutBlanks(current));
    if (isSame && answer?.kind === "refused") this.#answers.delete(key);
    if (isSame) return false;
    if (answer?.kind === "refused" && answer.basis !== basisOf(source)) answer.at = -Infinity;
    return !(
      answer?.kind === "stored" &&
      answer.sent === digestOf(status) &&
      answer.stored === digestOf(current)
    );
  }

  /** The hub's words, and how long it is until it may be asked again. */
  refusalOf(key: string): { message: string; retryIn: number } | undefined {
    const answer = this.#answers.get(key);
    if (answer?.kind !== "refused") return undefined;
    return { message: answer.message, retryIn: Math.max(0, answer.at + RETRY_MS - performance.now()) };
  }

  /**
   * Returns the object if it was written.
   *
   * @param mayBeStored An earlier process may have sent the same, which a dry run will tell.
   */
  async write(key: string, { source, status }: News, mayBeStored: boolean, signal: AbortSignal) {
    const { object } = source;
    const send = async (dryRun: boolean) => {
      const result = await this.#hub.setStatus(object, status, signal, { dryRun });
      return { result, stored: digestOf(result["status"] ?? {}) };
    };
    try {
      const tried = mayBeStored && !this.#answers.has(key) ? await send(true) : undefined;
      const isThere = tried?.stored === digestOf(object["status"] ?? {});
      const { result, stored } = tried && isThere ? tried : await send(false);
      this.#answers.set(key, { kind: "stored", sent: digestOf(status), stored });
      return isThere ? undefined : result;
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      if (!hasCode(error, 400, 403, 405, 413, 422) && !(error instanceof KindNotServed)) throw error;
      this.#answers.set(key, {
        kind: "refused",
        message: messageOf(error).slice(0, MAX_MESSAGE),
        basis: basisOf(source),
        at: performance.now(),
      });
      return undefined;
    }
  }

  hasAsked(key: string): boolean {
    return this.#answers.has(key);
  }

  forget(key: string): void {
    this.#answers.delete(key);
  }
}
