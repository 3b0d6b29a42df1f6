import { setMaxListeners } from "node:events";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import type { Access, Credential, Endpoint } from "./access.ts";
import { ApiError } from "./api-error.ts";
import { parseJson, stringifyJson } from "./json.ts";
import { pause } from "./pause.ts";
import { SharedWork } from "./shared-work.ts";
import { unlessAborted } from "./unless-aborted.ts";
import { messageOf } from "./user-error.ts";

/** An API server gives up on a request after 60 s, and says so; silence beyond that is a dead link. */
const SILENCE_MS = 70_000;
const CONNECT_MS = 10_000;
const MAX_ATTEMPTS = 5;

export interface Call {
  readonly method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly body?: unknown;
  readonly contentType?: string;
  readonly accept?: string;
  /** An ETag. If it is still current, the call fails with 304. */
  readonly ifNoneMatch?: string | undefined;
  /** How long the server may say nothing. */
  readonly silenceMs?: number;
}

/** No answer came. Whether a write took effect is unknown. */
export class Unreachable extends Error {
  override readonly name = "Unreachable";

  constructor(server: string, cause: unknown) {
    super(`cannot reach ${server}: ${messageOf(cause)}`, { cause });
  }
}

interface Link {
  readonly credential: Credential;
  readonly dispatcher: Dispatcher;
}

/** HTTP to one API server over kept connections. It renews credentials, and honours `Retry-After`. */
export class Transport {
  readonly #access: Access;
  readonly #server: URL;
  #link: Link | undefined;
  readonly #renewal = new SharedWork<Link>();
  readonly #closing = new AbortController();
  /** For work that belongs to no one caller. */
  readonly closed = this.#closing.signal;

  constructor(access: Access) {
    setMaxListeners(0, this.closed);
    this.#access = access;
    this.#server = new URL(access.endpoint.server);
  }

  /** The parsed answer, or its text where it is not JSON. */
  async request(call: Call, signal: AbortSignal): Promise<unknown> {
    return this.#read(await this.open(call, signal), signal);
  }

  /** A successful response, whose body the caller must consume or destroy. */
  async open(call: Call, signal: AbortSignal): Promise<Dispatcher.ResponseData> {
    for (let attempt = 1; ; attempt++) {
      const link = this.#link && !hasExpired(this.#link.credential) ? this.#link : await this.#renew(signal);
      const response = await this.#send(link, call, signal);
      if (response.statusCode < 300) return response;

      const error = new ApiError(response.statusCode, await this.#read(response, signal));
      if (error.code === 401 && attempt === 1) {
        if (this.#link === link) await this.#renew(signal);
      } else if (error.code === 429 && attempt < MAX_ATTEMPTS) {
        await pause(1000 * (Number(response.headers["retry-after"]) || 1), signal);
      } else {
        throw error;
      }
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#link?.dispatcher.destroy();
  }

  async #send({ credential, dispatcher }: Link, call: Call, signal: AbortSignal) {
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(call.query ?? {})) {
      if (value !== undefined) query.set(name, String(value));
    }
    try {
      const sent = dispatcher.request({
        origin: this.#server.origin,
        path: `${this.#server.pathname.replace(/\/$/, "")}${call.path}${query.size > 0 ? `?${query.toString()}` : ""}`,
        method: call.method ?? "GET",
        headers: {
          ...credential.headers,
          "user-agent": "skerry",
          accept: call.accept ?? "application/json",
          "if-none-match": call.ifNoneMatch,
          "content-type": call.contentType ?? "application/json",
        },
        body: call.body === undefined ? null : stringifyJson(call.body),
        headersTimeout: call.silenceMs ?? SILENCE_MS,
        bodyTimeout: call.silenceMs ?? SILENCE_MS,
        signal,
      });
      // undici heeds the signal only once it has connected, and drops the request then.
      return await unlessAborted(sent, signal);
    } catch (error) {
      throw this.#unreachable(error, signal);
    }
  }

  async #read(response: Dispatcher.ResponseData, signal: AbortSignal): Promise<unknown> {
    const text = await response.body.text().catch((error: unknown) => {
      throw this.#unreachable(error, signal);
    });
    return String(response.headers["content-type"]).includes("json") ? parseJson(text) : text;
  }

  #unreachable(cause: unknown, signal: AbortSignal): Error {
    signal.throwIfAborted();
    return new Unreachable(this.#server.origin, cause);
  }

  /** Concurrent callers share one renewal, so that a plug-in runs once. */
  #renew(signal: AbortSignal): Promise<Link> {
    const renew = async () => {
      const credential = await this.#access.credential(this.closed);
      const old = this.#link;
      const kept = old && old.credential.cert === credential.cert ? old.dispatcher : undefined;
      // Open watches end on the old connections in their own time.
      if (old && !kept) old.dispatcher.close().catch(() => undefined);
      return (this.#link = {
        credential,
        dispatcher: kept ?? dispatcherFor(this.#access.endpoint, credential),
      });
    };
    return this.#renewal.join("", renew, signal);
  }
}

const hasExpired = ({ expiresAt }: Credential) => expiresAt !== undefined && expiresAt <= Date.now();

function dispatcherFor({ ca, tlsServerName, proxyUrl }: Endpoint, { cert, key }: Credential): Dispatcher {
  const tls = { ca, cert, key, servername: tlsServerName, rejectUnauthorized: true, timeout: CONNECT_MS };
  const options = { keepAliveTimeout: 30_000 };
  return proxyUrl
    ? new ProxyAgent({ ...options, uri: proxyUrl, requestTls: tls })
    : new Agent({ ...options, connect: tls });
}
