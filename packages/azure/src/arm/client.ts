/**
 * The Resource Manager, on raw JSON. The official clients drop fields that they do not know, which a PUT would then
 * erase, and they send no If-Match and fix the API version.
 */
import { pause, valueAt } from "@skerry/kube";
import * as z from "zod";
import { isStack } from "../config/config.ts";
import { ArmError, isAbsence } from "./error.ts";
import { retryAfterMs } from "./pace.ts";
import { versionFor } from "./versions.ts";
import { type Answer, callOf, type Connection, Wire } from "./wire.ts";

const FIRST_POLL_MS = 250;
const MAX_POLL_MS = 5000;
const OPERATION_MINUTES = 10;
const MAX_PAGES = 1000;
const ENDED = ["Succeeded", "Failed", "Canceled"];

const Page = z.object({ value: z.array(z.unknown()), nextLink: z.string().nullish() });

type Query = Readonly<Record<string, string>>;
type Body = object & { readonly etag?: string | undefined };

export interface Reading {
  readonly query?: Query;
  /** What is read is no older than the last call of this. */
  readonly onSend?: () => void;
}

export class Arm {
  readonly #connection: Connection;
  readonly #wire: Wire;

  constructor(connection: Connection) {
    [this.#connection, this.#wire] = [connection, new Wire(connection)];
  }

  get tally(): ReadonlyMap<string, number> {
    return this.#wire.tally;
  }

  /** Undefined only when Azure says that this resource, its parent or its group does not exist. */
  async get<Resource>(schema: z.ZodType<Resource>, id: string, signal: AbortSignal, reading: Reading = {}) {
    const answer = await this.#read(id, reading, signal);
    return answer && shaped(schema, answer.body, id);
  }

  /** All pages, or a failure. Undefined when the parent or the group does not exist. */
  async list<Resource>(
    schema: z.ZodType<Resource>,
    path: string,
    signal: AbortSignal,
    reading: Reading = {},
  ) {
    let answer = await this.#read(path, reading, signal);
    if (!answer) return undefined;
    const all: Resource[] = [];
    for (let pages = 1; pages <= MAX_PAGES; pages++) {
      const { value, nextLink }: z.infer<typeof Page> = shaped(Page, answer.body, path);
      all.push(...value.map((item) => shaped(schema, item, path)));
      if (!nextLink) return all;
      answer = await this.#wire.send({ method: "GET", url: nextLink }, signal);
    }
    throw new Error(`${callOf("GET", path)}: the list has more than ${MAX_PAGES} pages`);
  }

  /** Writes it unless its `etag` is outdated, and waits until that is done. */
  async write(id: string, body: Body, signal: AbortSignal): Promise<void> {
    const answer = await this.#wire.send(
      { method: "PUT", url: this.#urlOf(id), body, etag: body.etag },
      signal,
    );
    await this.#finish("PUT", id, answer, signal);
  }

  /** Writes it, and gives what Azure then has. */
  async put<Resource>(
    schema: z.ZodType<Resource>,
    id: string,
    body: Body,
    signal: AbortSignal,
  ): Promise<Resource> {
    await this.write(id, body, signal);
    return shaped(schema, (await this.#wire.send({ method: "GET", url: this.#urlOf(id) }, signal)).body, id);
  }

  async delete(id: string, etag: string | undefined, signal: AbortSignal): Promise<void> {
    const answer = await this.#wire
      .send({ method: "DELETE", url: this.#urlOf(id), etag }, signal)
      .catch(unlessAbsent);
    if (answer) await this.#finish("DELETE", id, answer, signal);
  }

  close(): Promise<void> {
    return this.#connection.dispatcher.destroy();
  }

  #read(path: string, { query, onSend }: Reading, signal: AbortSignal): Promise<Answer | undefined> {
    return this.#wire
      .send({ method: "GET", url: this.#urlOf(path, query), onSend }, signal)
      .catch(unlessAbsent);
  }

  #urlOf(path: string, query: Query = {}): string {
    const version = versionFor(path, isStack(this.#connection.config));
    const escaped = path.split("/").map(encodeURIComponent).join("/");
    return `${escaped}?${new URLSearchParams({ "api-version": version, ...query }).toString()}`;
  }

  /** An operation shows its end in one of three places, and a failure arrives with the status 200. */
  async #finish(method: string, id: string, first: Answer, signal: AbortSignal): Promise<void> {
    const header = (name: string) => [first.headers[name]].flat()[0];
    const [operation, location] = [
      header("azure-asyncoperation"),
      first.status === 202 && header("location"),
    ];
    const stateOf = ({ status, body }: Answer) => {
      if (operation) return valueAt(body, "status");
      if (status === 202) return "Accepted";
      return (!location && valueAt(body, "properties", "provisioningState")) || "Succeeded";
    };
    const deadline = performance.now() + OPERATION_MINUTES * 60_000;
    let [answer, state] = [first, operation ? undefined : stateOf(first)];

    for (let polls = 0; !ENDED.some((end) => end === state); polls++) {
      if (performance.now() > deadline)
        throw new Error(`${callOf(method, id)}: it has not ended in ${OPERATION_MINUTES} minutes`);
      const usualMs = Math.min(FIRST_POLL_MS * 2 ** polls, MAX_POLL_MS);
      await pause(retryAfterMs(answer.headers["retry-after"]) ?? usualMs, signal);
      answer = await this.#wire.send(
        { method: "GET", url: operation || location || this.#urlOf(id) },
        signal,
      );
      state = stateOf(answer);
    }
    if (state !== "Succeeded")
      throw new ArmError(callOf(method, id), undefined, {
        status: state,
        error: valueAt(answer.body, "error"),
      });
  }
}

function unlessAbsent(error: unknown): undefined {
  if (!isAbsence(error)) throw error;
}

function shaped<Resource>(schema: z.ZodType<Resource>, body: unknown, path: string): Resource {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  const at = error.issues[0]?.path.join(".");
  throw new Error(`${callOf("GET", path)}: the answer is not what Azure documents${at ? `, at ${at}` : ""}`);
}
