/** Measures Skerry and the floor in one run. docs/performance.md gives the method. */
import { cpus } from "node:os";
import { placements } from "@skerry/api";
import { type Kind, Kube, loadKubeconfig, pause, valueAt } from "@skerry/kube";
import { type LabDescription, labProcesses, stopPart } from "@skerry/lab";
import { together } from "@skerry/runtime";
import { namespace, policy } from "../support/manifests.ts";
import { Arrivals } from "./arrivals.ts";
import { inLab, readCounts } from "./harness.ts";
import { type Bench, type Figures, measure } from "./measure.ts";
import { quantileOf } from "./quantile.ts";
import { peakMibOf } from "./usage.ts";

interface Run {
  readonly ours: Figures;
  readonly floor: Figures;
  readonly memory: number;
}

const options = readCounts({ deployments: 500, members: 3, updates: 50, runs: 1 });
const runs: Run[] = [];
while (runs.length < options.runs) await inLab({ clusters: options.members, bare: true }, run);
print();

async function run(lab: LabDescription, signal: AbortSignal): Promise<void> {
  const connect = (context: string) => new Kube(loadKubeconfig({ kubeconfig: lab.kubeconfig, context }));
  const hub = connect("hub");
  const members = lab.members.map(connect);
  const bench = { ...options, hub, hubAuditLog: lab.auditLogs["hub"] ?? "", arrivals: new Arrivals(members) };
  await together(
    signal,
    (scope) => bench.arrivals.follow(scope),
    (scope) => compare(bench, members, lab.dir, scope),
  ).finally(() => Promise.all([hub, ...members].map((kube) => kube.close())));
}

async function compare(
  bench: Bench,
  members: readonly Kube[],
  dir: string,
  signal: AbortSignal,
): Promise<void> {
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

  runs.push({ ours, floor, memory });
}

function print(): void {
  const cell = (of: (run: Run) => number, digits: number) => {
    const values = runs.map(of);
    const [median, least, most] = [0.5, 0, 1].map((share) => quantileOf(values, share).toFixed(digits));
    return runs.length > 1 ? `${median} (${least} to ${most})` : Number(median);
  };
  const row = (figure: keyof Figures, digits: number) => ({
    Skerry: cell(({ ours }) => ours[figure], digits),
    Floor: cell(({ floor }) => floor[figure], digits),
    Ratio: cell(({ ours, floor }) => ours[figure] / floor[figure], 2),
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
    "Services' and NATS's peak memory (MiB)": { Skerry: cell(({ memory }) => memory, 0) },
  });
}
