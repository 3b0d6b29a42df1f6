/** Takes one host's sets from their finalizer to their end, and keeps their status in step with the kubelet's report. */
import { NODE_SET_FINALIZER, type VirtualNodeSet } from "@skerry/api";
import { isConflict, messageOf, sameJson, setFinalizer } from "@skerry/kube";
import type { Context, Result, Trouble } from "@skerry/runtime";
import { borrowerIdOf } from "../marks.ts";
import { endingsOf, isOutOfHand, spareLendersOf } from "./abandonment.ts";
import { charterHost, type Outcome, stuck } from "./charter-host.ts";
import { closeLoans, inMember, writableForSets } from "./loans.ts";
import { newsOf, statusOf } from "./status.ts";

const SOON_MS = 500;
const LOOK_MS = 5000;

export async function tendHost(context: Context, name: string, signal: AbortSignal): Promise<Result> {
  const { view, hub } = context;
  const sets = view.nodeSets().filter(({ spec }) => spec.host === name);
  if (!view.trusted || sets.length === 0) return;
  const unheld = sets.find(
    ({ metadata }) => !metadata.deletionTimestamp && !metadata.finalizers?.includes(NODE_SET_FINALIZER),
  );
  // Its echo brings the host back here.
  if (unheld) return setFinalizer(hub, unheld, { name: NODE_SET_FINALIZER, isHeld: true }, signal);

  const outcome = await outcomeOf(context, name, sets, signal);
  for (const set of sets) {
    const hasEnded = outcome.ended.includes(set.metadata.name);
    const status = statusOf(set, outcome, new Date());
    for (const event of newsOf(set, hasEnded ? {} : status)) await context.emit(event);
    if (hasEnded) await setFinalizer(hub, set, { name: NODE_SET_FINALIZER, isHeld: false }, signal);
    else if (!sameJson(status, set.status))
      await view.echo(await hub.setStatus(set, status, signal), set.metadata.resourceVersion, signal);
  }
  const isQuiet = outcome.host || outcome.report?.nodes.every(({ reason }) => reason !== "Draining");
  return { kind: "wait", ms: isQuiet ? LOOK_MS : SOON_MS };
}

async function outcomeOf(
  context: Context,
  name: string,
  sets: readonly VirtualNodeSet[],
  signal: AbortSignal,
): Promise<Outcome> {
  const { view } = context;
  const host = writableForSets(view, name);
  try {
    if (!("reason" in host))
      return await inMember(
        context,
        host,
        (kube, { server }) => charterHost(context, { name, kube, server }, sets, signal),
        signal,
      );
    return isOutOfHand(host) ? await abandon(context, name, host, sets, signal) : stuck(host);
  } catch (error) {
    if (signal.aborted || isConflict(error)) throw error;
    return stuck({ reason: "HostFailed", message: messageOf(error) });
  }
}

/** A host that is out of the hub's hands must not keep its way into the members. */
async function abandon(
  context: Context,
  name: string,
  trouble: Trouble,
  sets: readonly VirtualNodeSet[],
  signal: AbortSignal,
): Promise<Outcome> {
  const id = borrowerIdOf(context.view.trustedId(), name);
  const spare = spareLendersOf(sets);
  const unclosed = await closeLoans(context, id, spare, signal);
  const closed = spare.filter((member) => !unclosed.has(member));
  return { ...stuck(trouble), ...endingsOf(sets, unclosed), closed };
}
