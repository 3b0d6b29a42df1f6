/** One seed: a client at work, the faults, and the judge of what the clusters show. */
import { messageOf, pause, refOf } from "@skerry/kube";
import { readHub, together, untilAborted } from "@skerry/runtime";
import { namespace } from "../support/manifests.ts";
import { History, insist, runClient, write } from "./client.ts";
import { Dice } from "./dice.ts";
import { differencesIn } from "./differences.ts";
import { Judge } from "./judge.ts";
import { observe } from "./observe.ts";
import type { Plan, Step } from "./plan.ts";
import { HUB, type Rig } from "./rig.ts";
import { KINDS, type Workload, workloadOf } from "./workload.ts";

const CONVERGENCE_MS = 60_000;
const SET_UP_MS = 120_000;
const LOOK_MS = 250;
const COMPARE_MS = 1000;

export interface Verdict {
  /** Empty if the seed has passed. */
  readonly violations: readonly string[];
  readonly edits: number;
  readonly convergedAfterMs: number;
  readonly longestFlatteryMs: number;
}

export interface Trying {
  readonly rig: Rig;
  readonly seed: number;
  readonly plan: Plan;
  readonly report: (line: string) => void;
}

/** Ends at the first violation, and may then leave a fault unhealed. */
export async function runTrial(trying: Trying, signal: AbortSignal): Promise<Verdict> {
  const { spec } = await readHub(trying.rig.kube(HUB), signal);
  return new Trial(trying, workloadOf(`seed-${trying.seed}`, spec.id)).run(signal);
}

class Trial {
  readonly #trying: Trying;
  readonly #workload: Workload;
  readonly #history = new History();
  readonly #judge: Judge;
  /** For each fault that keeps Skerry from reporting, until when. */
  readonly #blindUntil = new Map<Step, number>();
  #convergedAfterMs = Number.NaN;

  constructor(trying: Trying, workload: Workload) {
    this.#trying = trying;
    this.#workload = workload;
    const modes = new Map(workload.groups.flat().map(({ key, mode }) => [key, mode]));
    this.#judge = new Judge(trying.rig.lab.members, {
      deletedAt: (key) => this.#history.deletedAt.get(key),
      mayMove: (key) => modes.get(key) === "moving",
      isDuplicated: (key) => modes.get(key) === "duplicated",
    });
  }

  async run(signal: AbortSignal): Promise<Verdict> {
    const { rig } = this.#trying;
    const [judge, { namespaces }] = [this.#judge, this.#workload];
    const observers = [HUB, ...rig.lab.members].flatMap((cluster) =>
      Object.values(KINDS).map(
        (kind) => (scope: AbortSignal) =>
          observe(rig.kube(cluster), kind, { judge, cluster, namespaces }, scope),
      ),
    );
    await together(
      signal,
      (scope) => this.#play(scope),
      (scope) => this.#untilViolation(scope),
      ...observers,
    );
    signal.throwIfAborted();
    if (judge.violations.length === 0) await this.#clearUp(signal);
    const { violations, longestFlatteryMs } = judge;
    return {
      violations,
      longestFlatteryMs,
      edits: this.#history.edits,
      convergedAfterMs: this.#convergedAfterMs,
    };
  }

  async #play(signal: AbortSignal): Promise<void> {
    const { rig, seed, plan } = this.#trying;
    await this.#setUp(signal);
    if (!(await this.#converges(performance.now(), SET_UP_MS, "before any fault", signal))) return;

    let healedAt: number | undefined;
    const isOver = () => healedAt !== undefined;
    const clients = (scope: AbortSignal) =>
      Promise.all(
        this.#workload.groups.map((subjects, index) => {
          const dice = new Dice(seed, `client ${index}`);
          return runClient(rig.kube(HUB), subjects, { history: this.#history, dice, isOver }, scope);
        }),
      );
    await together(signal, clients, async (scope) => {
      for (const tracks of plan) await Promise.all(tracks.map((steps) => this.#inject(steps, scope)));
      healedAt = performance.now();
      await untilAborted(scope);
    });
    const began = healedAt ?? 0;
    if (await this.#converges(began, CONVERGENCE_MS, "after the last fault", signal))
      this.#convergedAfterMs = performance.now() - began;
  }

  async #setUp(signal: AbortSignal): Promise<void> {
    const { rig } = this.#trying;
    const { foreign, setUp, groups } = this.#workload;
    for (const manifest of foreign) await rig.kube(rig.lab.members[0] ?? "").create(manifest, signal);
    for (const manifest of setUp) await rig.kube(HUB).apply(manifest, signal);
    for (const subject of groups.flat())
      await write(rig.kube(HUB), subject, this.#history, { replicas: 3 }, signal);
  }

  async #inject(steps: readonly Step[], signal: AbortSignal): Promise<void> {
    const { rig, report } = this.#trying;
    for (const step of steps) {
      const { name, blindsForMs } = step.fault;
      await pause(step.calmMs, signal);
      report(name);
      if (blindsForMs !== undefined) this.#blindUntil.set(step, Infinity);
      await step.fault.inject({ rig, judge: this.#judge, signal, hold: (ms) => pause(ms, signal) });
      if (blindsForMs !== undefined) this.#blindUntil.set(step, performance.now() + blindsForMs);
    }
  }

  async #converges(since: number, limitMs: number, when: string, signal: AbortSignal): Promise<boolean> {
    for (; ; await pause(COMPARE_MS, signal)) {
      const differences = await differencesIn(this.#trying.rig, this.#workload, this.#history, signal).catch(
        (error: unknown) => [messageOf(error)],
      );
      const isLate = performance.now() - since > limitMs;
      if (!isLate && differences.length === 0) return true;
      if (!isLate) continue;
      const what = differences.join("; ") || "only just";
      this.#judge.violations.push(`not converged ${limitMs / 1000} s ${when}: ${what}`);
      return false;
    }
  }

  async #untilViolation(signal: AbortSignal): Promise<void> {
    const { violations } = this.#judge;
    while (violations.length === 0) {
      await pause(LOOK_MS, signal);
      this.#judge.weighStatus(performance.now(), Math.max(0, ...this.#blindUntil.values()));
      violations.push(...this.#trying.rig.crashed().map((name) => `${name} has crashed`));
    }
  }

  async #clearUp(signal: AbortSignal): Promise<void> {
    const { rig } = this.#trying;
    const remove = (cluster: string, name: string) =>
      insist(() => rig.kube(cluster).delete(refOf(namespace(name)), signal), signal);
    for (const name of this.#workload.namespaces) await remove(HUB, name);
    for (const { kind, metadata } of this.#workload.foreign)
      if (kind === "Namespace") await remove(rig.lab.members[0] ?? "", metadata.name);
  }
}
