/** What takes JetStream's API. A pull member has no right to that, and asks the hub's side instead. */
import {
  AckPolicy,
  type ConsumerInfo,
  DeliverPolicy,
  JetStreamApiError,
  type JetStreamClient,
} from "@nats-io/jetstream";
import { nanos, type NatsConnection } from "@nats-io/transport-node";
import * as z from "zod";
import type { Link } from "./link.ts";
import type { Stream } from "./topic.ts";
import { TopicStreams } from "./topic-streams.ts";

export const HEARTBEAT_MS = 4000;
export const MISSED_HEARTBEATS = 3;

/** How a consumer stands. */
export const Backlog = z.object({ pending: z.int(), delivered: z.int() });
export type Backlog = z.infer<typeof Backlog>;

const backlogOf = (info: ConsumerInfo): Backlog => ({
  pending: info.num_pending,
  delivered: info.delivered.consumer_seq,
});

export interface Steward {
  /** Where the consumer of this id is to deliver. */
  inboxOf(stream: Stream, id: string): string;
  /** Makes the stream if need be, and a consumer of what is under the prefix and after the sequence. */
  feed(stream: Stream, prefix: string, id: string, after: number, signal: AbortSignal): Promise<Backlog>;
  /** How a consumer stands now. A broker whose count can go wrong makes it afresh for this. */
  recount(stream: Stream, prefix: string, id: string): Promise<Backlog>;
  /** A refusal is no failure: the message may have gone already, and one that stays fails the next write to its subject. */
  drop(stream: Stream, sequence: number): Promise<unknown>;
}

/** All that reading and writing a topic takes. */
export interface Line {
  readonly nats: NatsConnection;
  readonly stream: JetStreamClient;
  readonly steward: Steward;
}

export function stewardOf(link: Link): Steward {
  const { streams, consumers } = link.admin;
  const topicStreams = new TopicStreams(link);
  const inboxOf = ({ inbox }: Stream, id: string) => `${inbox}.${id}`;
  return {
    inboxOf,
    async feed(stream, prefix, id, after, signal) {
      await topicStreams.ensure(stream, signal);
      const made = await consumers.add(stream.name, {
        name: id,
        deliver_subject: inboxOf(stream, id),
        idle_heartbeat: nanos(HEARTBEAT_MS),
        filter_subject: `${prefix}.>`,
        ...(after > 0
          ? { deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: after + 1 }
          : { deliver_policy: DeliverPolicy.All }),
        ack_policy: AckPolicy.None,
        flow_control: true,
        mem_storage: true,
        num_replicas: 1,
        inactive_threshold: nanos(MISSED_HEARTBEATS * HEARTBEAT_MS),
      });
      return backlogOf(made);
    },
    recount: async ({ name }, _prefix, id) => backlogOf(await consumers.info(name, id)),
    drop: ({ name }, sequence) =>
      streams.deleteMessage(name, sequence, false).catch((error: unknown) => {
        if (!(error instanceof JetStreamApiError)) throw error;
      }),
  };
}
