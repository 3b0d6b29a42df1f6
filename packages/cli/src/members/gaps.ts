import { ApiError, hasCode, messageOf, UserError } from "@skerry/kube";
import { warn } from "../output.ts";

/** Whether it is the console's verdict on the caller, and so the same for every member. */
export const isAboutCaller = (error: unknown): boolean =>
  hasCode(error, 400, 401, 403) && error.nextStep !== undefined;

/** A query that one server cannot read is no better for the others. */
export const badRequest = ({ message, nextStep }: ApiError): UserError =>
  new UserError(message, nextStep ?? "Check the selector and the name.");

export function warnAbout(source: string, error: unknown, sequel = ""): void {
  const message = messageOf(error);
  warn(`${message.startsWith(`${source} `) ? message : `${source}: ${message}`}${sequel}`);
}

/** What an answer lacks. Each gap is a warning at once, and makes the command fail when the rest has been shown. */
export class Gaps {
  readonly #errors = new Map<string, unknown>();
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** Throws what is not the source's own failure. */
  add(source: string, error: unknown): undefined {
    if (this.#signal.aborted || isAboutCaller(error)) throw error;
    this.#errors.set(source, error);
    warnAbout(source, error);
  }

  throwIfAny(): void {
    const [first] = this.#errors.values();
    if (this.#errors.size === 0) return;
    const given = first instanceof UserError || first instanceof ApiError ? first.nextStep : undefined;
    throw new UserError(
      `the answer lacks ${[...this.#errors.keys()].sort().join(", ")}`,
      given ?? "The warnings say why. --member chooses whom to ask.",
    );
  }
}
