/** Measures how long after a member is lost its replicas are available in the others. */
import { cpus } from "node:os";
import { Kube, loadKubeconfig, poll, refOf, valueAt } from "@skerry/kube";
import { labProcesses } from "@skerry/lab";
import { deployment, EVENLY, namespace, policy } from "../support/manifests.ts";
import { inLab, readCounts } from "./harness.ts";

const { after, deployments } = readCounts({ after: 10, deployments: 10 });
const REPLICAS = 6;
const LIMIT_MS = 300_000;

/** A killed server refuses connections. A stopped one takes them and says nothing, as behind a partition. */
const FAULTS = { "Refuses connections": "SIGKILL", "Goes silent": "SIGSTOP" } as const;

const figures: Record<string, { "Available elsewhere (s)": number; "Beyond `after` (s)": number }> = {};
for (const [fault, how] of Object.entries(FAULTS)) {
  await inLab({ clusters: 3, bare: false }, async (lab, signal) => {
    const hub = new Kube(loadKubeconfig({ kubeconfig: lab.kubeconfig, context: "hub" }));
    const workloads = Array.from({ length: deployments }, (_, index) =>
      deployment("bench", `web-${index}`, REPLICAS),
    );
    const until = async (holds: (status: unknown) => boolean) => {
      for (const workload of workloads) {
        const look = async () => holds((await hub.get(refOf(workload), signal))?.["status"]) || undefined;
        if (!(await poll(look, LIMIT_MS, signal)))
          throw new Error(`${workload.metadata.name} did not get there`);
      }
    };
    const isWhole = (status: unknown) => valueAt(status, "availableReplicas") === REPLICAS;
    const pids = labProcesses(lab.dir).flatMap(({ part, pid }) => (part === "member-3" ? [pid] : []));
    try {
      const rules = policy("bench", { ...EVENLY, failover: { after: `${after}s` } });
      for (const manifest of [namespace("bench"), rules, ...workloads]) await hub.create(manifest, signal);
      await until(isWhole);

      const began = performance.now();
      for (const pid of pids) process.kill(pid, how);
      await until((status) => !isWhole(status));
      await until(isWhole);
      const seconds = Number(((performance.now() - began) / 1000).toFixed(1));
      figures[fault] = {
        "Available elsewhere (s)": seconds,
        "Beyond `after` (s)": Number((seconds - after).toFixed(1)),
      };
    } finally {
      if (how === "SIGSTOP") for (const pid of pids) process.kill(pid, "SIGCONT");
      await hub.close();
    }
  });
}
console.log(
  `${deployments} Deployments of ${REPLICAS} replicas, after: ${after}s, on ${cpus().length} × ${cpus()[0]?.model}`,
);
console.table(figures);
