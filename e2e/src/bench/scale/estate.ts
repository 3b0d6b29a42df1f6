import { type Kube, type Manifest, pause } from "@skerry/kube";
import { type LabDescription, labProcesses } from "@skerry/lab";
import { configMap, deployment } from "../../support/manifests.ts";
import type { Arrivals } from "../arrivals.ts";
import { cpuSecondsOf } from "../usage.ts";

/** The namespace of the many, and that of the few whose edits are timed. */
export const [MANY, FEW] = ["many", "few"];
export const FEW_COUNT = 20;
export const REPLICAS = 6;

const REST_MS = 3000;
const RESTING_CORES = 0.06;

export type Figures = Record<string, number>;

/** A Deployment, after the ConfigMap that its pods read. */
export function pairOf(
  namespace: string,
  name: string,
  image = "app:1",
  replicas = REPLICAS,
): [Manifest, Manifest] {
  const labels = { app: name };
  const containers = [{ name: "app", image, envFrom: [{ configMapRef: { name } }] }];
  const spec = {
    replicas,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  };
  return [
    configMap(namespace, name, { LOG_LEVEL: "info", NAME: name }),
    { ...deployment(namespace, name, replicas), spec },
  ];
}

/** The lab that all of the measurements share. */
export class Estate {
  readonly lab: LabDescription;
  readonly hub: Kube;
  readonly members: readonly Kube[];
  readonly arrivals: Arrivals;
  #edits = 1;

  constructor(lab: LabDescription, hub: Kube, members: readonly Kube[], arrivals: Arrivals) {
    this.lab = lab;
    this.hub = hub;
    this.members = members;
    this.arrivals = arrivals;
  }

  get lastEdited(): string {
    return `app-${this.#edits % FEW_COUNT}`;
  }

  pids(...parts: string[]): number[] {
    return labProcesses(this.lab.dir).flatMap(({ part, pid }) => (parts.includes(part) ? [pid] : []));
  }

  /** The share of a core that the services and NATS use over some time. */
  async coresOver(ms: number, signal: AbortSignal): Promise<number> {
    const pids = this.pids("services", "nats");
    const before = cpuSecondsOf(pids);
    await pause(ms, signal);
    return (cpuSecondsOf(pids) - before) / (ms / 1000);
  }

  async untilResting(signal: AbortSignal): Promise<void> {
    while ((await this.coresOver(REST_MS, signal)) > RESTING_CORES);
  }

  /** Milliseconds until a new image and size of one of the few has reached the members. That takes every service. */
  async timeEdit(signal: AbortSignal, members = this.members): Promise<number> {
    const edit = ++this.#edits;
    const [name, image, began] = [this.lastEdited, `app:${edit}`, performance.now()];
    await this.hub.apply(pairOf(FEW, name, image, REPLICAS + (edit % 7))[1], signal);
    await this.arrivals.of(FEW, name, image, signal, members);
    return performance.now() - began;
  }
}
