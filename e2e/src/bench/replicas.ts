/** Measures how long the keys of a killed replica wait. */
import { type ChildProcess, spawn } from "node:child_process";
import { cpus } from "node:os";
import { Kube, loadKubeconfig, poll, refOf, valueAt } from "@skerry/kube";
import { ENTRY } from "../support/entry.ts";
import { deployment, EVENLY, namespace, policy } from "../support/manifests.ts";
import { inLab, readCounts } from "./harness.ts";

const { namespaces } = readCounts({ namespaces: 24 });
const SCALED = ["scheduler", "dispatcher", "sync", "status"];
const LIMIT_MS = 120_000;

const figures: Record<string, { "Served again (s)": number }> = {};
await inLab({ clusters: 3, bare: false }, async (lab, signal) => {
  const hub = new Kube(loadKubeconfig({ kubeconfig: lab.kubeconfig, context: "hub" }));
  const names = Array.from({ length: namespaces }, (_, index) => `bench-${index}`);
  const until = async (what: string, holds: () => boolean | Promise<boolean>) => {
    if (!(await poll(async () => (await holds()) || undefined, LIMIT_MS, signal)))
      throw new Error(`${what} did not happen`);
  };
  /** It takes all four services, in every namespace. */
  const scaleTo = async (replicas: number) => {
    const webs = names.map((name) => deployment(name, "web", replicas));
    await Promise.all(webs.map((web) => hub.apply(web, signal)));
    for (const web of webs)
      await until(
        "scaling",
        async () => valueAt(await hub.get(refOf(web), signal), "status", "availableReplicas") === replicas,
      );
  };

  const children: ChildProcess[] = [];
  const addReplica = async (service: string) => {
    const flags = [
      "--nats",
      lab.natsUrl,
      "--events-nats",
      lab.eventsPublisherUrl,
      "--kubeconfig",
      lab.servicesKubeconfig,
    ];
    const child = spawn(process.execPath, [ENTRY, "run", service, ...flags]);
    children.push(child);
    let log = "";
    child.stdout.on("data", (text) => (log += text));
    await until(`a share for ${service}`, () => /"units":[1-9]/.test(log));
    return child;
  };
  try {
    for (const name of names)
      for (const manifest of [namespace(name), policy(name, EVENLY)]) await hub.create(manifest, signal);
    await scaleTo(3);
    for (const [index, service] of SCALED.entries()) {
      const [other, victim] = [await addReplica(service), await addReplica(service)];
      const began = performance.now();
      victim.kill("SIGKILL");
      await scaleTo(index % 2 === 0 ? 6 : 3);
      figures[service] = { "Served again (s)": Number(((performance.now() - began) / 1000).toFixed(1)) };
      other.kill();
    }
  } finally {
    for (const child of children) child.kill("SIGKILL");
    await hub.close();
  }
});
console.log(`A Deployment in each of ${namespaces} namespaces, on ${cpus().length} × ${cpus()[0]?.model}`);
console.table(figures);
