import { isSecret, readSecret } from "@skerry/api";
import type { Outcome } from "@skerry/bus";
import { ApiError, isRecord, KindNotServed, type Manifest } from "@skerry/kube";

const MAX_MESSAGE = 1000;

/** Answers that are about the member's state, and not about the object. */
const TRANSIENT = new Set([401, 409, 429, 502, 503, 504]);

/** A member's no as an outcome. A failure that says nothing about the object is thrown on. */
export function refusalOf(error: unknown, digest: string, sent?: Manifest): Outcome {
  if (error instanceof KindNotServed) return { state: "Refused", digest, message: error.message };
  if (!(error instanceof ApiError) || TRANSIENT.has(error.code)) throw error;

  const message = (sent && isSecret(sent) ? redact(error.message, sent) : error.message).slice(
    0,
    MAX_MESSAGE,
  );
  return { state: lacksNamespace(error) ? "Waiting" : "Refused", digest, message };
}

const lacksNamespace = ({ code, details }: ApiError) => code === 404 && details?.kind === "namespaces";

/** A webhook or an admission policy may quote what it refuses, and the message travels in the clear. */
export function redact(message: string, secret: Manifest): string {
  const encoded = isRecord(secret["data"]) ? Object.values(secret["data"]).map(String) : [];
  const plain = Object.values(readSecret(secret)).flatMap((value) => [value, value.trim()]);
  return [...encoded, ...plain, ...plain.map((value) => JSON.stringify(value).slice(1, -1))]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .reduce((text, value) => text.replaceAll(value, "***"), message);
}
