import { type Kube, type Manifest, refOf, valueAt } from "@skerry/kube";
import { recordWrites } from "../support/audit.ts";
import { deployment } from "../support/manifests.ts";
import type { Arrivals } from "./arrivals.ts";
import { inParallel } from "./population.ts";
import { medianOf, quantileOf } from "./quantile.ts";
import { cpuSecondsOf } from "./usage.ts";

const WARM_UP = 32;
const REPLICAS_EACH = 2;

/** One way to get a Deployment to the members. */
export interface Contender {
  readonly namespace: string;
  /** The clusters that the client itself writes to, after the hub. */
  readonly direct: readonly Kube[];
  /** The processes that do the rest. */
  readonly pids: readonly number[];
  /** Resolves when the hub has had all the writes that the Deployments will cause. */
  settled(count: number): Promise<void>;
}

export interface Bench {
  readonly hub: Kube;
  readonly hubAuditLog: string;
  readonly arrivals: Arrivals;
  readonly members: number;
  readonly deployments: number;
  readonly updates: number;
}

export interface Figures {
  readonly perSecond: number;
  readonly medianMs: number;
  readonly p90Ms: number;
  readonly hubWritesEach: number;
  readonly clientCpuMsEach: number;
  readonly ownCpuMsEach: number;
}

export async function measure(bench: Bench, contender: Contender, signal: AbortSignal): Promise<Figures> {
  const { hub, arrivals, deployments } = bench;
  const { namespace, direct, pids } = contender;
  const write = async (
    name: string,
    image: string,
    how: (kube: Kube, manifest: Manifest) => Promise<unknown>,
  ) => {
    await how(hub, deployment(namespace, name, REPLICAS_EACH * bench.members, image));
    await Promise.all(direct.map((member) => how(member, deployment(namespace, name, REPLICAS_EACH, image))));
  };
  const burst = async (prefix: string, count: number) => {
    await inParallel(count, (index) =>
      write(`${prefix}-${index}`, "app:1", (kube, manifest) => kube.create(manifest, signal)),
    );
    for (let index = 0; index < count; index++)
      await arrivals.of(namespace, `${prefix}-${index}`, "app:1", signal);
  };

  await burst("warm", WARM_UP);
  await contender.settled(WARM_UP);

  const writes = recordWrites(bench.hubAuditLog);
  const [clientBefore, ownBefore, began] = [
    cpuSecondsOf([process.pid]),
    cpuSecondsOf(pids),
    performance.now(),
  ];
  await burst("app", deployments);
  const seconds = (performance.now() - began) / 1000;
  const clientCpu = cpuSecondsOf([process.pid]) - clientBefore;
  await contender.settled(WARM_UP + deployments);
  const ownCpu = cpuSecondsOf(pids) - ownBefore;
  const hubWrites = writes().filter(({ user }) => !user.startsWith("system:")).length;

  const latencies: number[] = [];
  for (let index = 0; index < bench.updates; index++) {
    const [name, image, sent] = [`app-${index % deployments}`, `app:${index + 2}`, performance.now()];
    await Promise.all([
      arrivals.of(namespace, name, image, signal).then(() => latencies.push(performance.now() - sent)),
      write(name, image, (kube, manifest) =>
        kube.patch(refOf(manifest), { spec: { template: valueAt(manifest, "spec", "template") } }, signal),
      ),
    ]);
  }

  return {
    perSecond: deployments / seconds,
    medianMs: medianOf(latencies),
    p90Ms: quantileOf(latencies, 0.9),
    hubWritesEach: hubWrites / deployments,
    clientCpuMsEach: (1000 * clientCpu) / deployments,
    ownCpuMsEach: (1000 * ownCpu) / deployments,
  };
}
