import { isDeployment, type Placement } from "@skerry/api";
import { hasCode, type KubeObject, sameJson } from "@skerry/kube";
import { allOf, type Context, type Fleet, type Result } from "@skerry/runtime";
import { type Assessment, assessShare, assessWithdrawal } from "./assess.ts";
import { crampedOf } from "./cramped.ts";
import { readDeploymentStatus } from "./deployment-status.ts";
import { foldDeployment } from "./fold-deployment.ts";
import { foldPlacement } from "./fold-placement.ts";
import type { Facts, MemberView } from "./member-view.ts";
import { Pacer, type Phase } from "./pacer.ts";
import type { Readiness } from "./readiness.ts";
import { suspectRestore } from "./restore.ts";

const NO_FACTS: Facts = { order: undefined, outcome: undefined, seen: undefined };
const UNPLACED = {
  frozen: { reason: "NoPlacement", message: "it has no Placement, so its copies are not followed" },
};

interface Write {
  readonly object: KubeObject;
  readonly status: object;
}

/** Writes the status of each Placement, and of each Deployment. */
export class ObjectReporter {
  readonly #context: Context;
  readonly #members: Fleet<MemberView>;
  readonly #readiness: Readiness;
  readonly #pacer = new Pacer();

  constructor(context: Context, members: Fleet<MemberView>, readiness: Readiness) {
    this.#readiness = readiness;
    this.#context = context;
    this.#members = members;
  }

  async reconcile(key: string, signal: AbortSignal): Promise<Result> {
    const { view } = this.#context;
    const hubId = view.trusted?.id;
    if (hubId === undefined) return;
    const source = view.object(key);
    const placement = view.placementOf(key);
    if (!placement) return this.#reportUnplaced(key, source, signal);

    const factsIn = (name: string) => this.#members.get(name)?.factsOf(key) ?? NO_FACTS;
    const { clusters, withdrawals = [] } = placement.spec;
    const subject = {
      source: view.reading(key),
      placement,
      hubId,
      clusterOf: (name: string) => view.cluster(name),
    };
    const shares = clusters.map((share) => ({
      ...assessShare(subject, share, this.#readiness.absence(share.name), factsIn(share.name)),
      cramped: crampedOf(placement.spec, share, factsIn(share.name)),
    }));
    const leaving = withdrawals.map((entry) =>
      assessWithdrawal(entry, this.#readiness.absence(entry.cluster), factsIn(entry.cluster)),
    );
    const all = [...shares, ...leaving];

    for (const { name: cluster, ahead } of all) {
      if (ahead)
        await suspectRestore(this.#context.hub, { source, placement }, { ...ahead, cluster }, signal);
    }

    const now = new Date();
    const writes = [
      ...changed(placement, placement.status, foldPlacement(placement, all, now)),
      ...(source && isDeployment(source) && !source.metadata.deletionTimestamp
        ? changed(
            source,
            readDeploymentStatus(source["status"]),
            foldDeployment(source, placement.spec, shares, now),
          )
        : []),
    ];
    return this.#write(key, phaseOf(placement, all), writes, signal);
  }

  /** What was last said of a Deployment must not stand for ever once nothing follows it. */
  async #reportUnplaced(key: string, source: KubeObject | undefined, signal: AbortSignal): Promise<Result> {
    const before = source && isDeployment(source) ? readDeploymentStatus(source["status"]) : undefined;
    if (!source || !before?.conditions.length) return this.#pacer.forget(key);
    return this.#write(
      key,
      "unsettled",
      changed(source, before, foldDeployment(source, UNPLACED, [], new Date())),
      signal,
    );
  }

  async #write(key: string, phase: Phase, writes: readonly Write[], signal: AbortSignal): Promise<Result> {
    const { hub, view } = this.#context;
    const ms = this.#pacer.delay(key, phase);
    if (writes.length === 0) return;
    if (ms > 0) return { kind: "wait", ms };

    this.#pacer.wrote(key);
    const writing = writes.map(async ({ object, status }) => {
      try {
        await view.echo(await hub.setStatus(object, status, signal), object.metadata.resourceVersion, signal);
      } catch (error) {
        if (!hasCode(error, 404)) throw error;
      }
    });
    await allOf(writing);
  }
}

const changed = (object: KubeObject, before: unknown, status: object): Write[] =>
  sameJson(before, status) ? [] : [{ object, status }];

function phaseOf(placement: Placement, members: readonly Assessment[]): Phase {
  if (members.some(({ settled }) => !settled)) return "unsettled";
  if (placement.metadata.deletionTimestamp && members.length === 0) return "unsettled";
  return members.some(({ state, workload }) => workload && state !== "Ready") ? "moving" : "final";
}
