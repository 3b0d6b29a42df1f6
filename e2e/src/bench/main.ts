/** Measures Skerry and the floor in one run. docs/performance.md gives the method. */
import { setMaxListeners } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { placements } from "@skerry/api";
import { type Kind, Kube, loadKubeconfig, pause, valueAt } from "@skerry/kube";
import { type LabDescription, labProcesses, startLab, stopLab, stopPart } from "@skerry/lab";
import { together } from "@skerry/runtime";
import * as z from "zod";
import { ENTRY } from "../support/entry.ts";
import { namespace, policy } from "../support/manifests.ts";
import { Arrivals } from "./arrivals.ts";
import { type Bench, type Figures, measure } from "./measure.ts";
import { peakMibOf } from "./usage.ts";

const LIMIT_MS = 30 * 60_000;
const skerry = [process.execPath, ENTRY] as const;

const count = z.coerce.number().int().min(1);
const Options = z.object({
  deployments: count.default(500),
  members: count.default(3),
  updates: count.default(50),
});
const flags = Object.fromEntries(
  Object.keys(Options.shape).map((name) => [name, { type: "string" } as const]),
);
const options = Options.parse(parseArgs({ options: flags }).values);

const interrupt = new AbortController();
setMaxListeners(0, interrupt.signal);
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());
setTimeout(() => interrupt.abort(new Error("the benchmark took too long")), LIMIT_MS).unref();

const dir = mkdtempSync(join(tmpdir(), "skerry-bench-"));
try {
  const wishes = { dir, skerry, clusters: options.members, bare: true, report: console.error };
  await run(await startLab(wishes, interrupt.signal), interrupt.signal);
} finally {
  await stopLab(dir, AbortSignal.timeout(60_000));
  rmSync(dir, { recursive: true });
}

async function run(lab: LabDescription, signal: AbortSignal): Promise<void> {
  const connect = (context: string) => new Kube(loadKubeconfig({ kubeconfig: lab.kubeconfig, context }));
  const hub = connect("hub");
  const members = lab.members.map(connect);
  const bench = { ...options, hub, hubAuditLog: lab.auditLogs["hub"] ?? "", arrivals: new Arrivals(members) };
  await together(
    signal,
    (scope) => bench.arrivals.follow(scope),
    (scope) => compare(bench, members, scope),
  ).finally(() => Promise.all([hub, ...members].map((kube) => kube.close())));
}

async function compare(bench: Bench, members: readonly Kube[], signal: AbortSignal): Promise<void> {
  const { hub } = bench;
  const pids = labProcesses(dir).flatMap(({ part, pid }) =>
    ["services", "nats"].includes(part) ? [pid] : [],
  );
  const reported = async (kind: Kind) => {
    const objects = await hub.list({ ...kind, namespace: "skerry" }, signal);
    return objects.filter((object) => valueAt(object, "status", "conditions")).length;
  };
  const settled = async (total: number) => {
    for (const kind of [placements, { apiVersion: "apps/v1", kind: "Deployment" }]) {
      while ((await reported(kind)) < total) await pause(1000, signal);
    }
  };

  console.error("Measuring Skerry");
  await hub.create(namespace("skerry"), signal);
  await hub.create(policy("skerry", { mode: "Divide" }), signal);
  const ours = await measure(bench, { namespace: "skerry", direct: [], pids, settled }, signal);
  const memory = peakMibOf(pids);

  console.error("Measuring the floor");
  await stopPart("services", { dir }, signal);
  await Promise.all([hub, ...members].map((kube) => kube.create(namespace("floor"), signal)));
  const floor = await measure(
    bench,
    { namespace: "floor", direct: members, pids: [], settled: async () => {} },
    signal,
  );

  print(ours, floor, memory);
}

function print(ours: Figures, floor: Figures, memory: number): void {
  const row = (figure: keyof Figures, digits: number) => ({
    Skerry: Number(ours[figure].toFixed(digits)),
    Floor: Number(floor[figure].toFixed(digits)),
    Ratio: Number((ours[figure] / floor[figure]).toFixed(2)),
  });
  console.log(
    `${options.deployments} Deployments over ${options.members} members, on ${cpus().length} × ${cpus()[0]?.model}`,
  );
  console.table({
    "Deployments a second": row("perSecond", 1),
    "Update latency, median (ms)": row("medianMs", 1),
    "Update latency, 90th percentile (ms)": row("p90Ms", 1),
    "Hub writes for each": row("hubWritesEach", 3),
    "Client's CPU for each (ms)": row("clientCpuMsEach", 1),
    "Services' and NATS's CPU for each (ms)": { Skerry: row("ownCpuMsEach", 1).Skerry },
    "Services' and NATS's peak memory (MiB)": { Skerry: Math.round(memory) },
  });
}
