import { onTestFinished } from "vitest";
import type { Fleet } from "./fleet.ts";
import { signal, type Site } from "./site.ts";

const NODE = { apiVersion: "v1", kind: "Node" };

/** Gives a member's first node this many CPUs for the length of a test, and waits until the hub knows. */
export async function resizeNode(fleet: Fleet, member: Site, cpu: number): Promise<void> {
  const node = { ...NODE, name: `${member.context}-node-1` };
  const resize = async (to: number) => {
    const amounts = { cpu: String(to) };
    await member.kube.patch(node, { status: { capacity: amounts, allocatable: amounts } }, signal, "status");
    await fleet.untilResource(member.context, "allocatable", String(32 + to));
  };
  onTestFinished(() => resize(16));
  await resize(cpu);
}
