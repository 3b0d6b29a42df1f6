import { type JetStreamClient, type JetStreamManager, jetstreamManager } from "@nats-io/jetstream";
import { AuthorizationError, connect, type NatsConnection } from "@nats-io/transport-node";
import { messageOf, UserError } from "@skerry/kube";

/** Generous, because a time-out ends the session, and a busy machine is no reason for that. */
const REQUEST_TIMEOUT_MS = 20_000;

/** One connection. It never reconnects: whoever comes back cannot know what the broker forgot. */
export interface Link {
  readonly nats: NatsConnection;
  readonly stream: JetStreamClient;
  readonly admin: JetStreamManager;
}

export interface Server {
  /** Free of credentials, and so fit for a log. */
  readonly address: string;
  readonly tls: boolean;
  readonly credential: { user: string; pass: string } | { token: string } | undefined;
}

/** Reads `nats://[user:password@]host[:port]`, or a token in place of both; `tls://` insists on TLS. */
export function parseServer(text: string): Server {
  const written = text.includes("://") ? text : `nats://${text}`;
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (!url?.hostname || !["nats:", "tls:"].includes(url.protocol)) {
    throw new UserError("the address of NATS is not valid", "Write it as nats://[USER:PASSWORD@]HOST:PORT.");
  }
  const user = decodeURIComponent(url.username);
  const pass = decodeURIComponent(url.password);
  const token = user ? { token: user } : undefined;
  return {
    address: `${url.hostname}:${url.port || 4222}`,
    tls: url.protocol === "tls:",
    credential: pass ? { user, pass } : token,
  };
}

export function connectTo({ address, tls, credential }: Server): Promise<NatsConnection> {
  return connect({
    servers: address,
    ...credential,
    ...(tls && { tls: {} }),
    name: "skerry",
    reconnect: false,
    timeout: 5000,
    pingInterval: 5000,
    maxPingOut: 4,
    // A stack trace for each request costs two thirds of the publishing rate.
    noAsyncTraces: true,
  }).catch((error: unknown) => {
    throw error instanceof AuthorizationError
      ? new UserError(`NATS at ${address} refused the credential`, "Put the user and password in its URL.")
      : new UserError(
          `cannot reach NATS at ${address}: ${messageOf(error)}`,
          "Start it with `nats-server -js`, or correct its address.",
        );
  });
}

export async function openLink(server: Server): Promise<Link> {
  const nats = await connectTo(server);
  try {
    const admin = await jetstreamManager(nats, { timeout: REQUEST_TIMEOUT_MS });
    return { nats, admin, stream: admin.jetstream() };
  } catch (error) {
    await nats.close();
    throw new UserError(
      `NATS at ${server.address} offers no JetStream: ${messageOf(error)}`,
      "Start it with -js, and enable JetStream for this account.",
    );
  }
}
