import { isSecret, readSecret } from "@skerry/api";
import type { Apply, Outcome, Remove } from "@skerry/bus";
import { hasCode, isRecord, KindNotServed, type Manifest, messageOf, Unreachable } from "@skerry/kube";
import { manifestOf } from "./apply.ts";
import type { Target } from "./target.ts";

const MAX_MESSAGE = 1000;

/** A failure as an outcome that says its cause. One that would befall every object alike is thrown on. */
export async function refusalOf(
  target: Target,
  order: Apply | Remove,
  error: unknown,
  isApiComing: boolean,
  signal: AbortSignal,
): Promise<Outcome> {
  signal.throwIfAborted();
  if (error instanceof Unreachable || (hasCode(error, 401) && error.message === "Unauthorized")) throw error;

  const secrets = isSecret(order.resource) ? await versionsOf(target, order, signal) : [];
  const message = elided(redact(messageOf(error), secrets));
  const passing =
    hasCode(error, 409, 429, 502, 503, 504) ||
    (hasCode(error, 404) && error.details?.kind === "namespaces") ||
    (error instanceof KindNotServed && isApiComing);
  return { state: passing ? "Waiting" : "Refused", digest: order.digest, message };
}

/** A server may quote a whole pod template. The field comes before that, and the reason after. */
const elided = (text: string) =>
  text.length <= MAX_MESSAGE ? text : `${text.slice(0, MAX_MESSAGE / 2)} … ${text.slice(-MAX_MESSAGE / 2)}`;

/** What the member holds and what it was sent. What could not be unsealed was not sent. */
async function versionsOf(target: Target, order: Apply | Remove, signal: AbortSignal): Promise<Manifest[]> {
  const sent = order.action === "apply" ? await manifestOf(target, order).catch(() => undefined) : undefined;
  return [sent, await target.kube.get(order.resource, signal)].filter((secret) => secret !== undefined);
}

/** A webhook or an admission policy may quote what it refuses, and the message travels in the clear. */
export function redact(message: string, secrets: readonly Manifest[]): string {
  const encoded = secrets.flatMap(({ data }) => (isRecord(data) ? Object.values(data).map(String) : []));
  const plain = secrets.flatMap((secret) => Object.values(readSecret(secret)));
  const quoted = plain.map((value) => JSON.stringify(value).slice(1, -1));
  // The message has been put on one line, and so must be the values that are looked for in it.
  return [...encoded, ...plain.map(messageOf), ...quoted]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .reduce((text, value) => text.replaceAll(value, "***"), message);
}
