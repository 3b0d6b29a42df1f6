/**
 * The unfinished pods of one member, as a UID and five fields each. Names and requests are shared.
 *
 * Sums are made on demand, in one pass. Running sums would need an entry for each workload on each
 * node, which is nearly one for each pod, and mostly for workloads that are not Skerry's.
 */
import { roomKeys, type Tally } from "@skerry/bus";
import { addAmounts, type Amounts, type KubeObject } from "@skerry/kube";
import type { Ledger } from "./ledger.ts";
import { type PodFacts, podFactsOf } from "./pod-facts.ts";
import { Pool } from "./pool.ts";

export class Census implements Ledger {
  readonly #pods = new Map<string, PodFacts>();
  readonly #nodes = new Pool<string>(String);
  readonly #workloads = new Pool<string>(String);
  readonly #requests = new Pool<Amounts>(JSON.stringify);

  set(pod: KubeObject): string[] {
    const facts = podFactsOf(pod);
    const before = this.#pods.get(pod.metadata.uid);
    if (before && JSON.stringify(before) === JSON.stringify(facts)) return [];

    const left = this.delete(pod);
    this.#pods.set(pod.metadata.uid, {
      node: this.#nodes.hold(facts.node),
      workload: this.#workloads.hold(facts.workload),
      requests: this.#requests.hold(facts.requests),
      terminating: facts.terminating,
      stuckSince: facts.stuckSince,
    });
    return [...left, ...recordKeysOf(facts)];
  }

  delete({ metadata: { uid } }: KubeObject): string[] {
    const facts = this.#pods.get(uid);
    if (!facts) return [];
    this.#pods.delete(uid);
    this.#nodes.release(facts.node);
    this.#workloads.release(facts.workload);
    this.#requests.release(facts.requests);
    return recordKeysOf(facts);
  }

  workloads(): string[] {
    return [...this.#workloads.keys()].filter(Boolean);
  }

  /** A terminating pod still takes up its room. A node without pods is left out. */
  usedOn(nodes: ReadonlySet<string>): Map<string, Amounts> {
    const used = new Map<string, Amounts>();
    if (nodes.size > 0) for (const pod of this.#pods.values()) if (nodes.has(pod.node)) charge(used, pod);
    return used;
  }

  /** A workload without pods is left out. */
  talliesOf(workloads: ReadonlySet<string>): Map<string, Tally> {
    const podsOf = new Map<string, PodFacts[]>();
    for (const pod of workloads.size > 0 ? this.#pods.values() : []) {
      if (!workloads.has(pod.workload)) continue;
      const siblings = podsOf.get(pod.workload) ?? [];
      if (siblings.push(pod) === 1) podsOf.set(pod.workload, siblings);
    }
    return new Map([...podsOf].map(([workload, pods]) => [workload, tallyOf(pods)]));
  }
}

function tallyOf(pods: readonly PodFacts[]): Tally {
  const staying = pods.filter(({ terminating }) => !terminating);
  const bound = staying.filter(({ node }) => node);
  const stuck = staying.flatMap(({ stuckSince }) => stuckSince ?? []);
  const nodes = new Map<string, Amounts>();
  for (const pod of bound) charge(nodes, pod);
  return {
    type: "tally",
    bound: bound.length,
    unschedulable: stuck.length,
    stuckSince: stuck.length > 0 ? stuck.reduce((a, b) => Math.min(a, b)) : undefined,
    nodes: Object.fromEntries(nodes),
  };
}

function charge(used: Map<string, Amounts>, { node, requests }: PodFacts): void {
  used.set(node, addAmounts(used.get(node) ?? {}, requests));
}

const recordKeysOf = ({ node, workload }: PodFacts) => [
  ...(node ? [roomKeys.node(node)] : []),
  ...(workload ? [roomKeys.tally(workload)] : []),
];
