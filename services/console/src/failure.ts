import { messageOf } from "@skerry/kube";
import { hasZodFastifySchemaValidationErrors } from "fastify-type-provider-zod";
import type { Failure } from "./contract.ts";
import { Refusal, wrongField } from "./refusal.ts";

/** What a caller is told of an error. Undefined if it is a fault of the console's, which is not for them. */
export function failureOf(error: unknown): Failure | undefined {
  if (error instanceof Refusal) {
    const { code, message, nextStep, field } = error;
    return { code, message, nextStep, field };
  }
  if (hasZodFastifySchemaValidationErrors(error)) {
    const [issue] = error.validation;
    const [stranger]: unknown[] = [issue?.params["keys"]].flat();
    return failureOf(
      typeof stranger === "string"
        ? wrongField(stranger, "there is no such parameter")
        : wrongField(issue?.instancePath.slice(1) ?? "", messageOf(issue?.message)),
    );
  }
  const code = error instanceof Error && "statusCode" in error ? Number(error.statusCode) : 500;
  return code < 500 ? { code, message: messageOf(error), nextStep: "See /api/openapi.json." } : undefined;
}
