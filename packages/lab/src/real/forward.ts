/**
 * Carries connections from the machine's loopback into the lab's network. A socket stays in the namespace that
 * it was made in, so this process listens, and hands the listeners to a relay that runs inside.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, Server, type Socket } from "node:net";
import { messageOf, UserError } from "@skerry/kube";
import * as z from "zod";
import { LOOPBACK } from "../ports.ts";

const Target = z.object({ host: z.string(), port: z.int() });
type Target = z.infer<typeof Target>;

export interface Route {
  /** On the machine's loopback. With 0, the system picks one. */
  readonly port: number;
  readonly to: Target;
}

export interface Forwarding {
  /** One for each route. */
  readonly ports: readonly number[];
  /** Resolves after an abort, and rejects if the relay ends without one. */
  readonly ended: Promise<void>;
}

const REFUSAL_MS = 250;

/** `relay` is a command that calls `serveRelay` in the lab's network. */
export async function forward(
  relay: readonly string[],
  routes: readonly Route[],
  signal: AbortSignal,
): Promise<Forwarding> {
  const [program = "", ...args] = relay;
  const child = spawn(program, args, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
  const exited = once(child, "exit");
  const stop = () => child.kill("SIGKILL");
  const ended = exited.then(() => {
    signal.removeEventListener("abort", stop);
    if (!signal.aborted) throw new UserError("the relay into the lab's network has ended", "Start it again.");
  });
  const answer = () => Promise.race([once(child, "message", { signal }), ended]);
  signal.addEventListener("abort", stop);

  try {
    await answer();
    const ports: number[] = [];
    for (const { port, to } of routes) {
      const server = await listen(port);
      ports.push(z.object({ port: z.int() }).parse(server.address()).port);
      child.send(to, server);
      await answer().finally(() => server.close());
    }
    return { ports, ended };
  } catch (error) {
    stop();
    await ended.catch(() => undefined);
    throw error;
  }
}

async function listen(port: number): Promise<Server> {
  const server = createServer((early) => early.destroy());
  try {
    await once(server.listen(port, LOOPBACK), "listening");
    return server;
  } catch (error) {
    throw new UserError(
      `cannot listen on port ${port}: ${messageOf(error)}`,
      "Free that port, or use another.",
    );
  }
}

/** Serves the listeners that the parent sends, and ends the process with the parent or on an abort. */
export function serveRelay(signal: AbortSignal): void {
  process.on("message", (message, server) => {
    const target = Target.parse(message);
    if (server instanceof Server) server.on("connection", (client) => carry(client, target));
    process.send?.("serving");
  });
  process.once("disconnect", () => process.exit());
  signal.addEventListener("abort", () => process.exit());
  process.send?.("started");
}

function carry(client: Socket, target: Target): void {
  const upstream = connect({ ...target, allowHalfOpen: true, noDelay: true });
  client.allowHalfOpen = true;
  client.setNoDelay().on("error", () => upstream.destroy());

  // The nearest thing to a refusal. Some clients miss a reset that comes before they have written.
  const refuse = () => {
    const reset = () => client.destroyed || client.resetAndDestroy();
    client.once("data", reset).setTimeout(REFUSAL_MS, reset);
  };
  upstream.on("error", refuse).once("connect", () => {
    upstream.off("error", refuse).on("error", () => client.destroy());
    client.pipe(upstream).pipe(client);
  });
}
