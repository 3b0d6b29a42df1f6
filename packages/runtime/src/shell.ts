import { Server as TlsServer } from "node:tls";
import type { OnUnreadable, Session } from "@skerry/bus";
import { childOf, messageOf, UserError } from "@skerry/kube";
import { fastify, type FastifyInstance } from "fastify";
import { type Logger, pino } from "pino";
import { Metrics } from "./metrics.ts";
import { type Check, serveProbes } from "./probes.ts";
import { ServedCertificate } from "./served-certificate.ts";
import type { ProcessSettings } from "./settings.ts";
import { type Task, untilAborted } from "./tasks.ts";

/** An object's name has up to 253 characters, and each may be escaped. */
const MAX_PATH_PART = 1024;
const REQUEST_MS = 30_000;
/** After a session has failed. Closing it then ends the wait for answers that a lost node of NATS will never give. */
const WIND_UP_MS = 3000;

/** What each process of `skerry run` has, beside the hub or in a member: a log, metrics and one HTTP server. */
export class Shell {
  readonly metrics = new Metrics();
  readonly log: Logger;
  readonly certificate: ServedCertificate;
  readonly server: FastifyInstance;
  readonly #address: ProcessSettings["listen"];

  constructor(settings: ProcessSettings, readiness: Readonly<Record<string, Check>>) {
    this.#address = settings.listen;
    this.log = pino({
      level: settings.logLevel,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    });
    this.certificate = new ServedCertificate(settings);
    this.server = fastify({
      https: this.certificate.pair ?? null,
      forceCloseConnections: true,
      requestTimeout: REQUEST_MS,
      routerOptions: { maxParamLength: MAX_PATH_PART },
    });
    serveProbes(this.server, readiness, this.metrics.registry);
  }

  /** Serves for as long as the work lasts. */
  async serve(services: readonly string[], work: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
    const { host, port } = this.#address;
    const probes = await this.server.listen({ host, port }).catch((error: unknown) => {
      throw new UserError(
        `cannot listen on ${host}:${port}: ${messageOf(error)}`,
        "Choose another address with --listen.",
      );
    });
    const { server } = this.server;
    if (server instanceof TlsServer)
      this.certificate.follow((pair) => server.setSecureContext(pair), this.log, signal);
    this.log.info({ services, probes }, "started");
    await work();
    await this.server.close();
    this.log.info("stopped");
  }

  readonly onUnreadable: OnUnreadable = (subject, cause) => {
    this.metrics.unreadable.inc();
    this.log.warn({ subject }, `skipped a message: ${cause}`);
  };

  /** Runs a task for as long as a session with the bus lasts, and then closes that. */
  async during(bus: Session, address: string, task: Task, signal: AbortSignal): Promise<void> {
    const session = childOf(signal);
    void untilAborted(bus.failure).then(() => {
      session.abort(bus.failure.reason);
      setTimeout(() => void bus.close(), WIND_UP_MS).unref();
    });
    this.metrics.sessions.inc();
    this.log.info({ nats: address }, "connected");
    try {
      await task(session.signal);
      bus.failure.throwIfAborted();
    } catch (error) {
      // Whatever fails after the bus did is only a consequence.
      throw bus.failure.aborted ? bus.failure.reason : error;
    } finally {
      session.abort();
      await bus.close();
    }
  }
}
