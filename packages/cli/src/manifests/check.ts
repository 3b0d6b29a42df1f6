import { clusters, definitions, isLegalName, schemaOf } from "@skerry/api";
import type * as z from "zod";
import { brokenRules, CrdSchema, duplicateEntries, unknownFields, violationsOf } from "./crd-rules.ts";
import { fieldError, parseAt } from "./field-error.ts";
import type { Document } from "./read.ts";
import { completeStatus } from "./sparse-status.ts";

const PLACEHOLDERS = { uid: "00000000-0000-0000-0000-000000000000", resourceVersion: "0" };

const kinds = new Map(
  definitions.map((definition) => [
    definition.kind,
    { definition, crd: CrdSchema.parse(schemaOf(definition)) },
  ]),
);

/** Refuses a kind that Skerry's group does not have. */
export function ownKindOf(document: Document) {
  const { kind } = document.manifest;
  const known = kinds.get(kind);
  if (known) return known;
  throw fieldError(
    document,
    ["kind"],
    `Skerry has no kind ${kind}`,
    `Use one of ${[...kinds.keys()].join(", ")}.`,
  );
}

/** Parses an object of one of Skerry's kinds as the hub would store it, and refuses what the hub would. */
export function parseOwn<T>(document: Document, schema: z.ZodType<T>): T {
  const { apiVersion, metadata } = document.manifest;
  const { definition, crd } = ownKindOf(document);
  const nextStep = `Correct it. \`kubectl explain ${definition.plural} --recursive\` lists the fields.`;
  if (apiVersion !== definition.apiVersion) {
    throw fieldError(
      document,
      ["apiVersion"],
      `${apiVersion} is not served`,
      `Use ${definition.apiVersion}.`,
    );
  }
  if (!isLegalName(metadata.name)) {
    const reason = "must be at most 253 lower-case letters, digits, dashes and dots";
    throw fieldError(document, ["metadata", "name"], reason, "Rename the object.");
  }

  function refuse(check: typeof unknownFields, value: unknown) {
    const [violation] = violationsOf(check, value, crd);
    if (violation) throw fieldError(document, violation.path, violation.reason, nextStep);
  }

  const stored = asStored(document);
  // First, because a misspelt field would otherwise be reported as a missing one.
  refuse(unknownFields, stored);
  const parsed = parseAt(document, stored, schema, nextStep);
  refuse(duplicateEntries, parsed);
  refuse(brokenRules, parsed);
  return parsed;
}

/** Only a Cluster's status is an input to a decision. */
function asStored(document: Document) {
  const { status, metadata, ...rest } = document.manifest;
  const stored = { ...rest, metadata: { ...PLACEHOLDERS, ...metadata } };
  if (rest.kind !== clusters.kind) return stored;
  return { spec: {}, ...stored, ...(status !== undefined && { status: completeStatus(document, status) }) };
}
