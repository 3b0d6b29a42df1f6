/** Passes a member's answer on as bytes, at its reader's pace. */
import { addAbortSignal, type Duplex, type Readable, type Writable } from "node:stream";
import { switchingOf, type Upgraded } from "@skerry/kube";
import type { FastifyReply } from "fastify";
import { drained } from "../streams.ts";

/** Longer than for events, since the reader may be a person with a pager, and cannot resume. */
const STUCK_MS = 60_000;
/** Nothing that a browser would run is served from the console's origin. */
const HARMLESS_TYPE = /^(application\/(json|yaml|vnd\.kubernetes\.protobuf)|text\/plain)(;[\w =;./-]*)?$/;

type Headers = Upgraded["headers"];

/** An answer that fails half-way is cut off, so that its reader cannot take it for whole. */
export async function relay(
  { headers, body }: { readonly headers: Headers; readonly body: Readable },
  reply: FastifyReply,
  signal: AbortSignal,
): Promise<void> {
  const type = String(headers["content-type"]);
  const { raw } = reply
    .headers({
      "content-type": HARMLESS_TYPE.test(type) ? type : "application/octet-stream",
      "x-accel-buffering": "no",
    })
    .hijack();
  for (const [name, value] of Object.entries(reply.getHeaders())) if (value) raw.setHeader(name, value);
  raw.flushHeaders();
  await pump(body, raw, signal);
}

/** Joins a caller's connection to a member's, until either ends. */
export async function splice(
  { headers, socket }: Upgraded,
  caller: Duplex,
  signal: AbortSignal,
  stuckMs = STUCK_MS,
): Promise<void> {
  caller.write(switchingOf(headers));
  // A command need not read its input, so this direction has no deadline.
  caller.pipe(addAbortSignal(signal, socket));
  await pump(socket, caller, signal, stuckMs);

  // Closing with input unread would reset the connection, and could lose the end of the output.
  caller.unpipe().resume();
  const linger = setTimeout(() => caller.destroy(), stuckMs).unref();
  caller.once("close", () => clearTimeout(linger));
}

async function pump(from: Readable, to: Writable, signal: AbortSignal, stuckMs = STUCK_MS): Promise<void> {
  try {
    for await (const chunk of from) if (!to.write(chunk)) await drained(to, signal, stuckMs);
    to.end();
  } catch (error) {
    to.destroy();
    throw error;
  }
}
