/** Measures how much a watcher grows for a member's pods: as they are created, and listing them at its start. */
import { cpus } from "node:os";
import { Bus, type Mirror, parseServer, room, type RoomRecord } from "@skerry/bus";
import { amountIn, Kube, loadKubeconfig, pause, stringifyJson } from "@skerry/kube";
import { type LabDescription, stopPart } from "@skerry/lab";
import { together } from "@skerry/runtime";
import { inLab, readCounts } from "./harness.ts";
import { addNode, addPod, inParallel, PODS_ON_A_NODE } from "./population.ts";
import { type Memory, withWatcher } from "./watcher-process.ts";

const { pods } = readCounts({ pods: 50_000 });
const nodes = Math.ceil(pods / PODS_ON_A_NODE);

await inLab({ clusters: 1, bare: true }, async (lab, signal) => {
  const [name = ""] = lab.members;
  await stopPart("services", lab, signal);
  const member = new Kube(loadKubeconfig({ kubeconfig: lab.kubeconfig, context: name }));
  const bus = await Bus.open({
    server: parseServer(lab.natsUrl),
    eventServer: parseServer(lab.eventsPublisherUrl),
    onUnreadable: console.error,
  });
  await together(signal, async (scope) =>
    measure(lab, member, await bus.mirror(room(name), scope), scope),
  ).finally(() => Promise.all([member.close(), bus.close()]));
});

async function measure(
  lab: LabDescription,
  member: Kube,
  published: Mirror<RoomRecord>,
  signal: AbortSignal,
) {
  const counted = async (total: number) => {
    for (;;) {
      const records = [...published.keys()]
        .map((key) => published.get(key))
        .filter((r) => r?.type === "node");
      const found = records.reduce((sum, { used }) => sum + amountIn(used, "pods"), 0);
      if (records.length === nodes && found === total) return;
      await pause(100, signal);
    }
  };

  await inParallel(nodes, (index) => addNode(member, index, signal));
  const asCreated = async (weigh: () => Promise<Memory>) => {
    await counted(0);
    const empty = await weigh();
    console.error(`Creating ${pods} pods on ${nodes} nodes`);
    await inParallel(pods - 1, (index) => addPod(member, index, nodes, signal));
    await counted(pods - 1);
    return { empty, watched: await weigh() };
  };
  const { empty, watched } = await withWatcher(lab, asCreated, signal);

  // The last pod shows when the next watcher has counted them all.
  await addPod(member, pods - 1, nodes, signal);
  const began = performance.now();
  const atStart = async (weigh: () => Promise<Memory>) => {
    await counted(pods);
    return { seconds: (performance.now() - began) / 1000, listed: await weigh() };
  };
  const { seconds, listed } = await withWatcher(lab, atStart, signal);

  const sample = await member.pages({ apiVersion: "v1", kind: "Pod" }, signal, 1).next();
  const bytes = stringifyJson(sample.value?.objects[0]).length;
  console.log(
    `${pods} pods of ${bytes} bytes on ${nodes} nodes, on ${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`,
  );
  console.table({
    "Without pods": row(empty),
    "Growth, as they are created": row(watched, empty),
    "Growth, listed at the start": row(listed, empty),
  });
  console.log(`From the start to a complete count: ${seconds.toFixed(1)} s`);
}

function row(memory: Memory, less?: Memory) {
  const mib = (measure: keyof Memory) => Number((memory[measure] - (less?.[measure] ?? 0)).toFixed(1));
  return {
    "Resident (MiB)": mib("resident"),
    "Peak resident (MiB)": mib("peak"),
    "Retained heap (MiB)": mib("retained"),
  };
}
