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

export interface Sync {
  readonly target: Target;
  readonly orders: Orders;
  readonly observed: Mirror<Observed>;
  readonly outcomes: Writer<Outcome, Outcome>;
  readonly queue: WorkQueue;
}

export async function reconcile(sync: Sync, key: string, signal: AbortSignal): Promise<Result> {
  const { target, orders, outcomes, queue } = sync;
  const order = orders.get(key);
  if (!order) return outcomes.delete(key);
  if (order.action === "hold") return;

  const stored = outcomes.get(key);
  const last = stored?.digest === order.digest ? stored : undefined;
  if (last?.state === "Removed") return;

  const isLeaving = (other: string) => orders.get(other)?.action === "delete";
  const outcome =
    order.action === "apply"
      ? await reconcileApply(sync, key, order, last, signal)
      : await remove(target, order, isLeaving, signal);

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

async function reconcileApply(
  sync: Sync,
  key: string,
  order: Apply,
  last: Outcome | undefined,
  signal: AbortSignal,
) {
  const { target, observed } = sync;
  const known = lookUpCopy(observed, key);
  // It is looked at again when the watch is back.
  if (!known && last?.state === "Applied") return last;

  // The watcher sees only what carries our label. Where something else may well be there, ask the member.
  const doubtful = !known?.copy && (last !== undefined || isNamespace(order.resource));
  const act = (current: Copy | undefined) => apply(target, order, current, last, signal);
  try {
    return await againstCopy(target, order.resource, doubtful ? undefined : known, act, signal);
  } catch (error) {
    return refusalOf(error, order.digest);
  }
}

async function announce({ emit, name }: Target, resource: Ref, outcome: Outcome): Promise<void> {
  if (outcome.state !== "Refused" && outcome.state !== "Conflict") return;
  const data = { resource, cluster: name, reason: outcome.state, message: outcome.message };
  await emit({ name: "object.refused", data, occasion: outcome.digest });
}
