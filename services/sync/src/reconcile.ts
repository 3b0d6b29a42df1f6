import { isNamespace, namespaceKey } from "@skerry/api";
import {
  type Apply,
  type Copy,
  lookUpCopy,
  type Mirror,
  type Observed,
  type Outcome,
  type Writer,
} from "@skerry/bus";
import { type Ref, sameJson } from "@skerry/kube";
import type { Result, WorkQueue } from "@skerry/runtime";
import { apply } from "./apply.ts";
import type { Orders } from "./orders.ts";
import { refusalOf } from "./refusal.ts";
import { remove } from "./remove.ts";
import { againstCopy, type Target } from "./target.ts";

/** A controller in the member may undo each repair at once, and the two must not spin. */
const REPAIR_SPACING_MS = 1000;

export interface Sync {
  readonly target: Target;
  readonly orders: Orders;
  readonly observed: Mirror<Observed>;
  readonly outcomes: Writer<Outcome, Outcome>;
  readonly queue: WorkQueue;
  /** When each copy was last looked at for drift. */
  readonly repairedAt: Map<string, number>;
}

export async function reconcile(sync: Sync, key: string, signal: AbortSignal): Promise<Result> {
  const { target, orders, outcomes, queue, repairedAt } = sync;
  const order = orders.get(key);
  if (!order) {
    repairedAt.delete(key);
    return outcomes.delete(key);
  }
  const stored = outcomes.get(key);
  const last = stored?.digest === order.digest ? stored : undefined;
  if (order.action === "hold" || last?.state === "Removed") return;

  const known = lookUpCopy(sync.observed, key);
  if (last?.state === "Applied") {
    // It is looked at again when the watch is back.
    if (!known) return;
    if (known.copy?.fingerprint !== last.fingerprint) {
      const ms = (repairedAt.get(key) ?? -Infinity) + REPAIR_SPACING_MS - performance.now();
      if (ms > 0) return { kind: "wait", ms };
      repairedAt.set(key, performance.now());
    }
  }

  const attempt =
    order.action === "apply"
      ? bringInLine(target, order, known, last, signal)
      : remove({ ...target, willFollow: (other) => orders.willFollow(other, order) }, order, signal);
  const outcome = await attempt.catch((error: unknown) => refusalOf(target, order, error, signal));
  if (!sameJson(outcome, stored)) {
    await announce(target, order.resource, outcome);
    await outcomes.put(key, outcome);
  }
  if (outcome.state === "Applied" || outcome.state === "Removed") return;

  // It may be the namespace that is missing. One that was never ours is not watched, so nothing else would tell.
  if (outcome.state === "Waiting" && order.resource.namespace)
    queue.add(namespaceKey(order.resource.namespace));
  return { kind: "retry" };
}

function bringInLine(
  target: Target,
  order: Apply,
  known: ReturnType<typeof lookUpCopy>,
  last: Outcome | undefined,
  signal: AbortSignal,
): Promise<Outcome> {
  // The watcher sees only what carries our label. Where something else may well be there, ask the member.
  const doubtful = !known?.copy && (last !== undefined || isNamespace(order.resource));
  const act = (copy: Copy | undefined) => apply(target, order, copy, last, signal);
  return againstCopy(target, order.resource, doubtful ? undefined : known, act, signal);
}

async function announce({ emit, name }: Target, resource: Ref, outcome: Outcome): Promise<void> {
  if (outcome.state !== "Refused" && outcome.state !== "Conflict") return;
  const data = { resource, cluster: name, reason: outcome.state, message: outcome.message };
  await emit({ name: "object.refused", data, occasion: outcome.digest });
}
