/** How far the host has come with a control plane. */
import { CLAIMS, PODS, TENANCY } from "@skerry/api";
import type { Copy } from "@skerry/bus";
import { countIn, holdsIn, textIn } from "@skerry/interpret";
import { describe, digestOf, keyOf, type KubeObject, listAt, type Manifest, refOf } from "@skerry/kube";
import type { Trouble } from "@skerry/runtime";
import { DEPLOYMENTS, JOBS, STATEFUL_SETS } from "../plane/kinds.ts";
import { INSTANCE, type Part } from "../plane/pods.ts";
import type { Site } from "../site.ts";

const WORKLOADS = [STATEFUL_SETS, DEPLOYMENTS, JOBS].map(({ kind }) => kind);
const ON_THE_WAY = ["ContainerCreating", "PodInitializing"];

export class Observation {
  readonly #site: Site;
  readonly #id: string;
  readonly #parts: readonly Part[];
  readonly #workloads: ReadonlyMap<string, Manifest>;

  constructor(site: Site, id: string, parts: readonly Part[]) {
    this.#site = site;
    this.#id = id;
    this.#parts = parts;
    const workloads = parts.map(({ manifest }) => manifest).filter(({ kind }) => WORKLOADS.includes(kind));
    this.#workloads = new Map(workloads.map((manifest) => [manifest.metadata.name, manifest]));
  }

  readonly isDone = (name: string): boolean => {
    const [manifest, copy] = [this.#workloads.get(name), this.#asRendered(name)];
    return manifest !== undefined && copy !== undefined && hasSettled(manifest, copy);
  };

  readonly endOf = (job: string): string | undefined =>
    textIn(this.#asRendered(job), "status", "completionTime");

  readonly isUp = (name: string): boolean => {
    const manifest = this.#workloads.get(name);
    return (
      countIn(manifest && this.#site.sight.copyOf(keyOf(refOf(manifest))), "status", "readyReplicas") > 0
    );
  };

  readonly hasBegun = (name: string): boolean => {
    const copy = this.#asRendered(name);
    const count = (field: string) => countIn(copy, "status", field);
    return (
      count("observedGeneration") === copy?.generation &&
      count("readyReplicas") > count("replicas") - count("updatedReplicas")
    );
  };

  readonly isGone = (claim: string): boolean => {
    const { sight, outbox } = this.#site;
    const key = keyOf({ ...CLAIMS, namespace: this.#id, name: claim });
    return (
      sight.knows(key) && sight.copyOf(key)?.marks?.producer !== TENANCY && outbox.digestOf(key) === undefined
    );
  };

  unsettled(): string[] {
    return [...this.#workloads.keys()].filter((name) => !this.isDone(name));
  }

  /** What the host will not take. */
  refusal(): Trouble | undefined {
    const { sight, outbox } = this.#site;
    for (const { manifest } of this.#parts) {
      const key = keyOf(refOf(manifest));
      const message =
        sight.outcomes.get(key)?.state === "Waiting"
          ? undefined
          : sight.objectionTo(key, outbox.digestOf(key));
      const conditions = listAt(sight.copyOf(key), "status", "conditions");
      const failure =
        message ??
        textIn(
          conditions.find((one) => textIn(one, "type") === "ReplicaFailure"),
          "message",
        );
      if (failure) return { reason: "HostRefused", message: `${describe(refOf(manifest))}: ${failure}` };
    }
    return undefined;
  }

  /** What keeps these workloads from settling, unless it is only time. */
  async diagnose(names: readonly string[], signal: AbortSignal): Promise<Trouble | undefined> {
    const refusal = this.refusal();
    if (refusal) return refusal;
    const pods = await this.#site.kube.list({ ...PODS, namespace: this.#id }, signal);
    return names
      .flatMap((name) =>
        pods.filter(({ metadata }) => metadata.labels?.[INSTANCE] === name && !metadata.deletionTimestamp),
      )
      .map(faultOf)
      .find(Boolean);
  }

  #asRendered(name: string): Copy | undefined {
    const manifest = this.#workloads.get(name);
    return manifest && this.#site.sight.copyAt(keyOf(refOf(manifest)), digestOf(manifest));
  }
}

function hasSettled(manifest: Manifest, { status, generation }: Copy): boolean {
  if (manifest.kind === JOBS.kind) return holdsIn(status, "Complete");
  const wanted = countIn(manifest, "spec", "replicas");
  return (
    countIn(status, "observedGeneration") === generation &&
    ["replicas", "updatedReplicas", "readyReplicas"].every((field) => countIn(status, field) === wanted)
  );
}

function faultOf(pod: KubeObject): Trouble | undefined {
  const where = `the host's ${describe(refOf(pod))}`;
  const unplaced = listAt(pod, "status", "conditions").find(
    (one) => textIn(one, "reason") === "Unschedulable",
  );
  if (unplaced)
    return { reason: "Unschedulable", message: `${where} has no node: ${textIn(unplaced, "message")}` };

  for (const container of listAt(pod, "status", "containerStatuses")) {
    const reason = textIn(container, "state", "waiting", "reason");
    if (reason === undefined || ON_THE_WAY.includes(reason)) continue;
    const lastWords = textIn(container, "lastState", "terminated", "message")?.trim().split("\n").at(-1);
    const detail =
      (reason === "CrashLoopBackOff" && lastWords) || textIn(container, "state", "waiting", "message");
    return { reason: "PodFailing", message: `${where} is in ${reason}${detail ? `: ${detail}` : ""}` };
  }
  return undefined;
}
