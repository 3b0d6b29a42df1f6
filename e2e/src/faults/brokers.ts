import { rmSync } from "node:fs";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { observedHub } from "@skerry/bus";
import { findProgram } from "@skerry/lab";
import { configureBrokerNodes } from "../support/broker-nodes.ts";
import { connectTo } from "../support/nats.ts";
import { Child } from "./child.ts";

export type Brokers = Awaited<ReturnType<typeof startBrokers>>;

/** A NATS cluster of three nodes. */
export async function startBrokers(dir: string, logs: string, signal: AbortSignal) {
  const program = await findProgram("nats-server", { signal });
  const nodes = (await configureBrokerNodes(dir)).map((node) => ({
    ...node,
    child: new Child(() => [program, "--config", node.file], join(logs, `nats-${node.name}.log`)),
  }));
  const start = () => nodes.forEach(({ child }) => child.start());
  start();
  return {
    nodes,
    start,
    kill: () => Promise.all(nodes.map(({ child }) => child.kill())),
    wipe: () => nodes.forEach(({ store }) => rmSync(store, { recursive: true, force: true })),

    /** The node that leads the hub's stream, if one does. */
    async leader() {
      const name = await leaderAt(nodes[0]?.address ?? "").catch(() => undefined);
      return nodes.find((node) => node.name === name);
    },
  };
}

async function leaderAt(address: string): Promise<string | undefined> {
  const nats = await connectTo(`nats://${address}`);
  try {
    const { streams } = await jetstreamManager(nats, { timeout: 2000 });
    return (await streams.info(observedHub.stream.name)).cluster?.leader;
  } finally {
    await nats.close();
  }
}
