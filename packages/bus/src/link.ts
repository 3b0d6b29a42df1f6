import { randomInt } from "node:crypto";
import { type JetStreamClient, type JetStreamManager, jetstreamManager } from "@nats-io/jetstream";
import {
  AuthorizationError,
  connect,
  type NatsConnection,
  nkeyAuthenticator,
  TimeoutError,
  type TlsOptions,
} from "@nats-io/transport-node";
import { messageOf, UserError } from "@skerry/kube";
import { insist, isClustered } from "./insist.ts";
import { authorityOf, credentialOf, type Server } from "./server.ts";

/** Generous, because a time-out ends the session, and a busy machine is no reason for that. */
export const REQUEST_TIMEOUT_MS = 20_000;
const CONNECT_TIMEOUT_MS = 5000;

/** One connection. It never reconnects: whoever comes back cannot know what the broker forgot. */
export interface Link {
  readonly nats: NatsConnection;
  readonly stream: JetStreamClient;
  readonly admin: JetStreamManager;
  /** The least number of the broker's nodes that keep each stream. */
  readonly replicas: number;
  readonly warn?: ((message: string) => void) | undefined;
}

/** Tries the broker's nodes in a random order. The files that `server` names are read anew. */
export async function connectTo(server: Server): Promise<NatsConnection> {
  const { address, tls, seed } = server;
  const [credential, ca] = [credentialOf(server), authorityOf(server)];
  const dial = (node: string) =>
    connect({
      servers: node,
      ...(seed === undefined ? credential : { authenticator: nkeyAuthenticator(Buffer.from(seed)) }),
      // Without `host`, the client would check an IP address's certificate against "localhost".
      ...((tls || ca) && { tls: { host: hostOf(node), ...(ca && { ca }) } as TlsOptions }),
      name: "skerry",
      reconnect: false,
      timeout: CONNECT_TIMEOUT_MS,
      pingInterval: 5000,
      maxPingOut: 4,
      // A stack trace for each request costs two thirds of the publishing rate.
      noAsyncTraces: true,
    });

  let failure: unknown;
  const nodes = address.split(",");
  while (nodes.length > 0) {
    try {
      return await dial(nodes.splice(randomInt(nodes.length), 1).join());
    } catch (error) {
      failure = error;
      if (error instanceof AuthorizationError) break;
    }
  }
  if (failure instanceof AuthorizationError) {
    throw new UserError(`NATS at ${address} refused the credential`, remedyFor(server));
  }
  throw new UserError(
    `cannot reach NATS at ${address}: ${messageOf(failure)}`,
    /certificate/i.test(messageOf(failure))
      ? "Give the authority of its certificate, and a name that the certificate has."
      : "Start it with `nats-server -js`, or correct its address.",
  );
}

function remedyFor({ seed, passwordFile }: Server): string {
  if (seed) return "Check that gatekeeper runs beside the broker, and run `skerry join --pull` again.";
  return passwordFile
    ? `Check the user in its URL, and the password in ${passwordFile}.`
    : "Put the user and password in its URL.";
}

const hostOf = (node: string) => node.replace(/:\d+$/, "").replaceAll(/[[\]]/g, "");

export async function openLink(server: Server, replicas = 1): Promise<Link> {
  const nats = await connectTo(server);
  try {
    await insist(nats, () => jetstreamManager(nats, { timeout: CONNECT_TIMEOUT_MS }));
    const admin = await jetstreamManager(nats, { timeout: REQUEST_TIMEOUT_MS, checkAPI: false });
    return { nats, admin, stream: admin.jetstream(), replicas };
  } catch (error) {
    await nats.close();
    throw new UserError(
      `NATS at ${server.address} offers no JetStream: ${messageOf(error)}`,
      isClustered(nats) && error instanceof TimeoutError
        ? "It may be choosing a leader. If this lasts, see that most of its nodes are up."
        : "Start it with -js, and enable JetStream for this account.",
    );
  }
}
