/**
 * Follows a stream of server-sent events, and resumes it after any break. EventSource cannot send a token.
 *
 * A hidden tab lets go of its streams: over HTTP/1.1, a browser has six connections to a server for all tabs.
 */
import { createParser } from "eventsource-parser";
import type { Failure } from "./contract.ts";
import { type Credential, failureOf, isFinal, request, type Target } from "./request.ts";
import { backoffMs, pause, untilVisible } from "./waiting.ts";

/** The server sends something every 15 s. */
const SILENCE_MS = 35_000;

export type Connection =
  | { readonly state: "connecting" | "live" }
  | { readonly state: "reconnecting" | "refused"; readonly failure: Failure };

export const connectionAfter = (failure: Failure): Connection => ({
  state: isFinal(failure) ? "refused" : "reconnecting",
  failure,
});

export interface Following<Data> extends Target {
  readonly lastId?: string | undefined;
  /** Those that arrived together. */
  readonly onMessages: (messages: readonly Data[]) => void;
  readonly onConnection: (connection: Connection) => void;
}

/** Ends when the signal aborts, or the server refuses for good. */
export async function follow<Data>(
  credential: Credential,
  following: Following<Data>,
  signal: AbortSignal,
): Promise<void> {
  const place = { lastId: following.lastId };
  let failures = 0;
  const onOpen = () => {
    failures = 0;
    following.onConnection({ state: "live" });
  };

  for (await untilVisible(signal); !signal.aborted; await untilVisible(signal)) {
    const failure = await read(credential, following, place, onOpen, signal).then(() => ENDED, failureOf);
    if (signal.aborted) return;
    if (document.hidden) following.onConnection({ state: "connecting" });
    else {
      following.onConnection(connectionAfter(failure));
      if (isFinal(failure)) return;
      await pause(backoffMs(failures++), signal);
    }
  }
}

const ENDED: Failure = { code: 0, message: "the console ended the stream", nextStep: "" };

async function read<Data>(
  credential: Credential,
  following: Following<Data>,
  place: { lastId: string | undefined },
  onOpen: () => void,
  outer: AbortSignal,
): Promise<void> {
  const attempt = new AbortController();
  const signal = AbortSignal.any([outer, attempt.signal]);
  const end = () => attempt.abort();
  document.addEventListener("visibilitychange", end, { signal });
  let silence = setTimeout(end, SILENCE_MS);

  const arrived: Data[] = [];
  const parser = createParser({
    onEvent({ id, data }) {
      arrived.push(JSON.parse(data));
      // An empty id clears the place.
      place.lastId = id ?? place.lastId;
    },
  });
  try {
    const headers = place.lastId ? { "last-event-id": place.lastId } : undefined;
    const { body } = await request(credential, following, signal, headers);
    if (!body) return;
    onOpen();
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done && !outer.aborted; chunk = await reader.read()) {
      clearTimeout(silence);
      silence = setTimeout(end, SILENCE_MS);
      parser.feed(chunk.value);
      if (arrived.length > 0) following.onMessages(arrived.splice(0));
    }
  } finally {
    clearTimeout(silence);
    end();
  }
}
