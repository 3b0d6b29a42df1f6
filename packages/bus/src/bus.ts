import { headers } from "@nats-io/transport-node";
import { messageOf } from "@skerry/kube";
import { type Span, spanOf } from "./event-position.ts";
import { ensureEventStream } from "./event-stream.ts";
import { cloudEventOf, type Emit, EVENT_PREFIX, EVENT_STREAM } from "./events.ts";
import { type Link, openLink } from "./link.ts";
import { listenToNodes, MACHINE_LINE, NODE_LINE, type NodeLines } from "./nodes/line.ts";
import type { MachineOrder, MachineReport } from "./nodes/machine-messages.ts";
import type { NodeReport } from "./nodes/messages.ts";
import { attend } from "./pull/attend.ts";
import { dialTunnel, type Tunnel } from "./pull/tunnel.ts";
import { Register } from "./register.ts";
import type { Server } from "./server.ts";
import { type OnUnreadable, Session } from "./session.ts";
import { stewardOf } from "./steward.ts";
import { ensureBucket, isMissingStream, whyNotStored } from "./streams.ts";
import { memberOfStream } from "./topic.ts";

export interface BusOptions {
  readonly server: Server;
  /** Where events go, when outside subscribers have an account or a broker of their own. */
  readonly eventServer?: Server | undefined;
  /** How long events are kept, in milliseconds. */
  readonly eventsMaxAge?: number | undefined;
  /** How many of the broker's nodes keep each stream. */
  readonly replicas?: number | undefined;
  readonly onEvent?: (name: string) => void;
  readonly onUnreadable: OnUnreadable;
  readonly onWarning?: (message: string) => void;
}

/** A session on the hub's side, with every right. */
export class Bus extends Session {
  readonly #link: Link;
  readonly #eventLink: Link;
  readonly #options: BusOptions;

  static async open(options: BusOptions): Promise<Bus> {
    const { server, eventServer, eventsMaxAge, replicas } = options;
    const link: Link = { ...(await openLink(server, replicas)), warn: options.onWarning };
    let eventLink = link;
    try {
      if (eventServer) eventLink = await openLink(eventServer, replicas);
      await ensureEventStream(eventLink, eventsMaxAge);
      return new Bus(link, eventLink, options);
    } catch (error) {
      await Promise.all([link.nats.close(), eventLink.nats.close()]);
      throw error;
    }
  }

  private constructor(link: Link, eventLink: Link, options: BusOptions) {
    super({ ...link, steward: stewardOf(link) }, options.onUnreadable);
    this.#link = link;
    this.#eventLink = eventLink;
    this.#options = options;
    this.failWith(eventLink);
  }

  /** Does for a pull member's agent what that has no right to, until the signal aborts. */
  attend(member: string, signal: AbortSignal, isCurrent = () => true): Promise<void> {
    return attend(this.#link, member, this.emitter("sync"), signal, isCurrent);
  }

  /** Tells of what the nodes' agents report until the signal aborts, and returns the way to them. */
  nodes(heard: (member: string, report: NodeReport) => void, signal: AbortSignal): NodeLines {
    return listenToNodes(this.#link.nats, NODE_LINE, heard, this.#options.onUnreadable, signal);
  }

  /** The same for the agents of Machines. */
  machines(
    heard: (member: string, report: MachineReport) => void,
    signal: AbortSignal,
  ): NodeLines<MachineOrder> {
    return listenToNodes(this.#link.nats, MACHINE_LINE, heard, this.#options.onUnreadable, signal);
  }

  /** A connection to a pull member's agent. */
  dial(member: string): Tunnel {
    return dialTunnel(this.#link.nats, member);
  }

  emitter(service: string): Emit {
    return async (event) => {
      const body = cloudEventOf(service, event, new Date());
      const contentType = headers();
      contentType.set("Content-Type", "application/cloudevents+json");
      const { duplicate } = await this.#eventLink.stream
        .publish(`${EVENT_PREFIX}.${event.name}`, JSON.stringify(body), {
          msgID: body.id,
          headers: contentType,
        })
        .catch((error: unknown) => {
          this.fail(new Error(`publishing an event to NATS: ${whyNotStored(error)}`));
          throw error;
        });
      if (!duplicate) this.#options.onEvent?.(event.name);
    };
  }

  async eventSpan(): Promise<Span> {
    return spanOf((await this.#eventLink.admin.streams.info(EVENT_STREAM)).state);
  }

  async register(name: string): Promise<Register> {
    const bucket = await ensureBucket(this.#link, "SKERRY_LEASES").catch((cause: unknown) => {
      throw new Error(`opening the services' ledgers in NATS: ${messageOf(cause)}`, { cause });
    });
    return new Register(this.#link.nats, bucket, name);
  }

  /** Each stream that belongs to a member, with that member's name. */
  async memberStreams(): Promise<{ stream: string; member: string }[]> {
    const found = [];
    for await (const stream of this.#link.admin.streams.names()) {
      const member = memberOfStream(stream);
      if (member) found.push({ stream, member });
    }
    return found;
  }

  async deleteStream(name: string): Promise<void> {
    await this.#link.admin.streams.delete(name).catch((error: unknown) => {
      if (!isMissingStream(error)) throw error;
    });
  }

  override async close(): Promise<void> {
    await Promise.all([super.close(), this.#eventLink.nats.close()]);
  }
}
