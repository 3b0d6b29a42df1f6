import { JetStreamApiCodes, JetStreamApiError, type StreamConfig, type StreamInfo } from "@nats-io/jetstream";
import { type KV, Kvm } from "@nats-io/kv";
import { RequestError } from "@nats-io/transport-node";
import { messageOf } from "@skerry/kube";
import { insist } from "./insist.ts";
import type { Link } from "./link.ts";

const NO_SUITABLE_PEERS = 10_005;
const INSUFFICIENT_RESOURCES = 10_023;
const SUBJECTS_OVERLAP = 10_065;

/** A stream that exists keeps its own limits, which an operator may have set. It only gains replicas. */
export async function ensureStream(
  link: Link,
  config: Partial<StreamConfig> & { name: string },
): Promise<void> {
  if (await replicate(link, config.name)) return;
  const add = () =>
    insist(link.nats, () => link.admin.streams.add({ ...config, num_replicas: link.replicas }));
  // Before 2.9.16, the later of two who add it at once is told that it overlaps with itself.
  await add()
    .catch((refusal: unknown) => (hasApiCode(refusal, SUBJECTS_OVERLAP) ? add() : Promise.reject(refusal)))
    .catch(blameReplicas(link));
}

export async function ensureBucket(link: Link, name: string): Promise<KV> {
  await replicate(link, `KV_${name}`);
  // A direct read is answered by any node, and a follower may trail the leader by seconds.
  const options = { history: 1, replicas: link.replicas, allow_direct: false };
  return insist(link.nats, () => new Kvm(link.stream).create(name, options)).catch(blameReplicas(link));
}

/** Undefined if there is no such stream. */
export const describeStream = ({ nats, admin }: Link, name: string): Promise<StreamInfo | undefined> =>
  insist(nats, () => admin.streams.info(name)).catch((error: unknown) => {
    if (!isMissingStream(error)) throw error;
    return undefined;
  });

/** False if there is no such stream. */
export async function replicate(link: Link, name: string): Promise<boolean> {
  const info = await describeStream(link, name);
  if (info && info.config.num_replicas < link.replicas)
    await insist(link.nats, () => link.admin.streams.update(name, { num_replicas: link.replicas })).catch(
      blameReplicas(link),
    );
  return info !== undefined;
}

const blameReplicas =
  ({ replicas }: Link) =>
  (error: unknown): never => {
    if (replicas === 1) throw error;
    throw new Error(`NATS cannot keep a stream on ${replicas} nodes (--nats-replicas): ${messageOf(error)}`, {
      cause: error,
    });
  };

const hasApiCode = (error: unknown, code: number) =>
  error instanceof JetStreamApiError && error.code === code;

/** Too few nodes are up for a stream's replicas. */
export const lacksNodes = (error: unknown): boolean =>
  error instanceof Error &&
  [NO_SUITABLE_PEERS, INSUFFICIENT_RESOURCES].some((code) => hasApiCode(error.cause, code));

export const isMissingStream = (error: unknown): boolean =>
  hasApiCode(error, JetStreamApiCodes.StreamNotFound);

/** The client takes a write that nobody has heard for one to a broker without JetStream, which a session has ruled out. */
export function whyNotStored(error: unknown): string {
  if (isLostRace(error)) return "something else wrote it meanwhile";
  const isUnheard =
    error instanceof Error && error.cause instanceof RequestError && error.cause.isNoResponders();
  return isUnheard ? "its stream is gone, or has no leader just now" : messageOf(error);
}

/** A compare-and-set was lost. */
export const isLostRace = (error: unknown): boolean =>
  hasApiCode(error, JetStreamApiCodes.StreamWrongLastSequence);
