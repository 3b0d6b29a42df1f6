import { randomInt } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { UserError } from "@skerry/kube";

export const LOOPBACK = "127.0.0.1";

/** Ports by the name of what listens there. */
export type Ports = Readonly<Record<string, number>>;

// Below the ephemeral range, where any outgoing connection could take a stopped server's port.
const FIRST = 15_000;
const COUNT = 15_000;

export interface PortSearch {
  readonly isFree: (port: number) => Promise<boolean>;
  readonly offset: number;
}

/**
 * Gives each name a free port: its earlier one where possible. New ports are consecutive from a random
 * place, because two such runs overlap far less often than two scattered sets when labs start together.
 */
export async function assignPorts(
  names: readonly string[],
  earlier: Ports,
  search: PortSearch = { isFree, offset: randomInt(COUNT) },
): Promise<Ports> {
  const ports = { ...earlier };
  const reserved = new Set(Object.values(earlier));
  let tried = 0;

  async function next(): Promise<number> {
    while (tried < COUNT) {
      const port = FIRST + ((search.offset + tried++) % COUNT);
      if (!reserved.has(port) && (await search.isFree(port))) return port;
    }
    throw new UserError(
      `no port of ${LOOPBACK} is free from ${FIRST} to ${FIRST + COUNT - 1}`,
      "Check that the loopback interface is up.",
    );
  }

  for (const name of names) {
    const kept = earlier[name];
    ports[name] = kept !== undefined && (await search.isFree(kept)) ? kept : await next();
  }
  return ports;
}

export function addressOf(ports: Ports, name: string): string {
  return `${LOOPBACK}:${portOf(ports, name)}`;
}

export function portOf(ports: Ports, name: string): number {
  const port = ports[name];
  if (port === undefined) throw new Error(`no port was assigned to ${name}`);
  return port;
}

export async function assertAccepting(ports: readonly number[], signal: AbortSignal): Promise<void> {
  for (const port of ports) {
    const socket = connect({ host: LOOPBACK, port });
    await once(socket, "connect", { signal }).finally(() => socket.destroy());
  }
}

export function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((stray) => stray.destroy());
    server.once("error", () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}
