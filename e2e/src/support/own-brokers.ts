/** Brokers and sessions that end with the test. */
import { Bus } from "@skerry/bus";
import { findProgram } from "@skerry/lab";
import type { Settings } from "@skerry/runtime";
import { expect, onTestFinished } from "vitest";
import { configureBrokerNodes } from "./broker-nodes.ts";
import { startProgram } from "./process.ts";
import { aFolder } from "./scratch.ts";
import { signal } from "./site.ts";

const program = await findProgram("nats-server", { signal });

export async function aBroker(file: string) {
  const broker = startProgram(program, ["--config", file]);
  await expect.poll(broker.log).toContain("Server is ready");
  return broker;
}

export async function threeNodes(more = {}) {
  const configured = await configureBrokerNodes(aFolder().dir, more);
  const nodes = await Promise.all(configured.map(({ file }) => aBroker(file)));
  await expect.poll(() => nodes.map(({ log }) => log()).join()).toContain("metadata leader");
  return { configured, nodes, addresses: configured.map(({ address }) => address) };
}

export async function open({ nats, natsReplicas }: Settings): Promise<Bus> {
  const bus = await Bus.open({ server: nats, replicas: natsReplicas, onUnreadable: () => undefined });
  onTestFinished(() => bus.close());
  return bus;
}
