/** Measures a hub of thousands of Deployments. docs/performance.md gives the method. */
import { cpus } from "node:os";
import { Kube, loadKubeconfig } from "@skerry/kube";
import { together } from "@skerry/runtime";
import * as z from "zod";
import { Arrivals } from "../arrivals.ts";
import { Count, inLab, readFlags } from "../harness.ts";
import { burst } from "./burst.ts";
import { churn } from "./churn.ts";
import { Estate, type Figures } from "./estate.ts";
import { laggard } from "./laggard.ts";
import { policyEdit } from "./policy-edit.ts";
import { restart } from "./restart.ts";

const IDLE_MS = 60_000;

const Part = z.enum(["restart", "idle", "laggard", "policy", "churn"]);
const { deployments, minutes, parts } = readFlags({
  deployments: Count.default(5000),
  minutes: Count.default(10),
  parts: z
    .string()
    .transform((names) => names.split(","))
    .pipe(z.array(Part))
    .default(Part.options),
});

const PARTS: Record<z.infer<typeof Part>, (estate: Estate, signal: AbortSignal) => Promise<Figures>> = {
  restart,
  idle: async (estate, signal) => ({
    "Idle, services and NATS (% of a core)": 100 * (await estate.coresOver(IDLE_MS, signal)),
  }),
  laggard,
  policy: policyEdit,
  churn: (estate, signal) => churn(estate, minutes, signal),
};

function print(figures: Figures): void {
  for (const [name, value] of Object.entries(figures))
    console.log(`${name.padEnd(60)} ${Number(value.toFixed(1))}`);
}

console.log(`${deployments} Deployments, each with a ConfigMap, on ${cpus().length} × ${cpus()[0]?.model}`);
await inLab({ clusters: 3, bare: true, limitMs: (60 + minutes) * 60_000 }, async (lab, signal) => {
  const connect = (context: string) => new Kube(loadKubeconfig({ kubeconfig: lab.kubeconfig, context }));
  const [hub, members] = [connect("hub"), lab.members.map(connect)];
  const estate = new Estate(lab, hub, members, new Arrivals(members));
  const measure = async (scope: AbortSignal) => {
    print(await burst(estate, deployments, scope));
    for (const part of parts) {
      await estate.untilResting(scope);
      print(await PARTS[part](estate, scope));
    }
  };
  await together(signal, (scope) => estate.arrivals.follow(scope), measure).finally(() =>
    Promise.all([hub, ...members].map((kube) => kube.close())),
  );
});
