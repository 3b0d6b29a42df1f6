import { type Kube, pause, refOf, valueAt, watch } from "@skerry/kube";
import { policy } from "../../support/manifests.ts";
import { medianOf } from "../quantile.ts";
import { type Estate, type Figures, MANY, REPLICAS } from "./estate.ts";

const REST_MS = 500;

/** Has every one of the many duplicated in place of divided, and times edits to the few meanwhile. */
export async function policyEdit(estate: Estate, signal: AbortSignal): Promise<Figures> {
  const began = performance.now();
  await estate.hub.patch(refOf(policy(MANY)), { spec: { mode: "Duplicate", clusters: null } }, signal);
  const run = { isOver: false, times: [] as number[] };
  const edit = async () => {
    for (; !run.isOver; await pause(REST_MS, signal)) run.times.push(await estate.timeEdit(signal));
  };
  const arrive = () => Promise.all(estate.members.map((member) => untilWhole(member, signal)));
  await Promise.all([edit(), arrive().finally(() => (run.isOver = true))]);
  return {
    "A policy edit has reached every copy after (s)": (performance.now() - began) / 1000,
    "An edit elsewhere meanwhile, median (ms)": medianOf(run.times),
    "An edit elsewhere meanwhile, slowest (ms)": Math.max(...run.times),
  };
}

/** Until each of the many has all its replicas in the member. */
async function untilWhole(member: Kube, signal: AbortSignal): Promise<void> {
  const partial = new Set<string>();
  let isListed = false;
  for await (const event of watch(
    member,
    { apiVersion: "apps/v1", kind: "Deployment", namespace: MANY },
    signal,
  )) {
    if (event.type === "listed") isListed = true;
    if (event.type === "present") {
      const { name } = event.object.metadata;
      if (valueAt(event.object, "spec", "replicas") === REPLICAS) partial.delete(name);
      else partial.add(name);
    }
    if (isListed && partial.size === 0) return;
  }
}
