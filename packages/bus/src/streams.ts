import { JetStreamApiCodes, JetStreamApiError, type StreamConfig } from "@nats-io/jetstream";
import type { Link } from "./link.ts";

/** A stream that exists is used as it is, so that an operator can give it replicas or other limits. */
export async function ensureStream(
  link: Link,
  config: Partial<StreamConfig> & { name: string },
): Promise<void> {
  try {
    await link.admin.streams.info(config.name);
  } catch (error) {
    if (!isMissingStream(error)) throw error;
    await link.admin.streams.add(config);
  }
}

export const isMissingStream = (error: unknown): boolean =>
  error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound;

/** A compare-and-set was lost. */
export const isLostRace = (error: unknown): boolean =>
  error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamWrongLastSequence;
