import { UserError } from "@skerry/kube";

/** An answer other than the one that was asked for. */
export class Refusal extends UserError {
  readonly code: number;
  /** The parameter or header that is wrong. */
  readonly field: string | undefined;

  constructor(
    code: 400 | 401 | 403 | 404 | 405 | 429 | 502 | 503,
    message: string,
    nextStep: string,
    field?: string,
  ) {
    super(message, nextStep);
    this.code = code;
    this.field = field;
  }
}

export const wrongField = (field: string, cause: string, nextStep = "See /api/openapi.json."): Refusal =>
  new Refusal(400, `${field} is wrong: ${cause}`, nextStep, field);

export const unavailable = (cause: string): Refusal =>
  new Refusal(503, cause, "Try again shortly. If it lasts, run `skerry doctor`.");
