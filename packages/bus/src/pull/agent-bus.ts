import { jetstream } from "@nats-io/jetstream";
import { type NatsConnection, TimeoutError } from "@nats-io/transport-node";
import { messageOf, UserError } from "@skerry/kube";
import type { Emit } from "../events.ts";
import { connectTo, REQUEST_TIMEOUT_MS } from "../link.ts";
import type { Server } from "../server.ts";
import { type OnUnreadable, Session } from "../session.ts";
import { Backlog, type Steward } from "../steward.ts";
import { Answer } from "./asks.ts";
import { subjectsOf } from "./subjects.ts";
import { acceptTunnels, type Tunnel } from "./tunnel.ts";

const FIRST_TRY_MS = 1000;
const MAX_MESSAGE = 16_000;

/** The session of a pull member's agent, which reaches that member's topics and no others. */
export class AgentBus extends Session {
  readonly #nats: NatsConnection;
  readonly #member: string;

  static async open(server: Server, member: string, onUnreadable: OnUnreadable): Promise<AgentBus> {
    return new AgentBus(await connectTo(server), member, onUnreadable);
  }

  private constructor(nats: NatsConnection, member: string, onUnreadable: OnUnreadable) {
    const steward: Steward = {
      inboxOf: (_stream, id) => `${subjectsOf(member).feed}.${id}`,
      feed: async (_stream, prefix, id, after, signal) =>
        Backlog.parse((await ask(nats, member, { to: "feed", prefix, id, after }, signal)).backlog),
      recount: async (_stream, prefix, id) =>
        Backlog.parse((await ask(nats, member, { to: "recount", prefix, id })).backlog),
      drop: (_stream, sequence) => ask(nats, member, { to: "drop", sequence }),
    };
    super({ nats, steward, stream: jetstream(nats, { timeout: REQUEST_TIMEOUT_MS }) }, onUnreadable);
    this.#nats = nats;
    this.#member = member;
  }

  readonly emit: Emit = async (event) => {
    // A member's refusal may quote a whole object.
    const message = "message" in event.data ? event.data.message?.slice(0, MAX_MESSAGE) : undefined;
    const request = { to: "emit", event: { ...event, data: { ...event.data, message } } };
    await ask(this.#nats, this.#member, request).catch((error: unknown) => {
      this.fail(new Error(`publishing an event to NATS: ${messageOf(error)}`));
      throw error;
    });
  };

  /** Hands over each connection that the console makes, until the signal aborts. */
  accept(serve: (tunnel: Tunnel) => void, signal: AbortSignal): Promise<void> {
    return acceptTunnels(this.#nats, this.#member, serve, signal);
  }
}

/** Across accounts the broker does not say that nobody listens. So it asks again, which every request allows. */
async function ask(
  nats: NatsConnection,
  member: string,
  request: object,
  signal?: AbortSignal,
): Promise<Answer> {
  for (let timeout = FIRST_TRY_MS; timeout <= REQUEST_TIMEOUT_MS; timeout *= 2) {
    signal?.throwIfAborted();
    const reply = await nats
      .request(subjectsOf(member).ask, JSON.stringify(request), { timeout })
      .catch((error: unknown) => {
        if (!(error instanceof TimeoutError)) throw error;
      });
    if (!reply) continue;
    const answer = Answer.parse(reply.json());
    if (answer.refusal === undefined) return answer;
    throw new Error(`the hub's watcher refused a request: ${answer.refusal}`);
  }
  throw new UserError("the hub's watcher does not answer", "Run `skerry doctor` on the hub.");
}
