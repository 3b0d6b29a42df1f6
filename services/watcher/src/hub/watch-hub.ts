/**
 * Publishes the hub, in rounds. A round finds out who the hub is, withdraws the snapshot, lists or catches
 * up with every kind, declares the snapshot complete and follows the changes. Losing the hub, or finding it changed,
 * ends the round, so no reader ever takes a mixture of two hubs for a whole one.
 *
 * An object from a backup ends a trusted round too, before it is published. The services therefore
 * first see it in a snapshot that says that the hub is being restored.
 */
import { HUB_KEY, readSecret } from "@skerry/api";
import { hubProgress, observedHub, SNAPSHOT, type Snapshot } from "@skerry/bus";
import { UserError } from "@skerry/kube";
import { Bell, type Context, keepRunning, together } from "@skerry/runtime";
import type { ProgressWriter } from "../progress.ts";
import { BackupArrived, identify, recordArrival } from "./identify.ts";
import { type HubWriter, memoOf, storedSnapshot } from "./memo.ts";
import { watchKinds } from "./watch-kinds.ts";

const IDENTIFY_PERIOD_MS = 10_000;

export async function watchHub(context: Context, signal: AbortSignal): Promise<void> {
  const writer = await context.bus.writer(observedHub, memoOf, signal);
  const progress = await context.bus.writer(hubProgress, (noted) => noted, signal);
  await keepRunning((scope) => runRound(context, writer, progress, scope), context.log, signal);
}

async function runRound(
  context: Context,
  writer: HubWriter,
  progress: ProgressWriter,
  signal: AbortSignal,
): Promise<void> {
  const known = await withdrawSnapshot(writer);
  const snapshot = await identify(context, known, signal);
  let isRemembered = known?.id === snapshot.id && !known.isFirst;
  await writer.put(SNAPSHOT, { ...snapshot, isFirst: !isRemembered || undefined });
  if (snapshot.restored) {
    const nextStep = "Check what the hub holds, and run `skerry approve`.";
    context.log.error({ nextStep }, `the hub is read-only: ${snapshot.restored}`);
  }

  const hashKey = readSecret(await context.hub.get(HUB_KEY, signal))["key"];
  if (!hashKey) throw new UserError(`the hub lacks the Secret ${HUB_KEY.name}`, "Run `skerry init`.");

  const identityChanged = new Bell();
  const listed = async () => {
    isRemembered = true;
    await writer.put(SNAPSHOT, { ...snapshot, complete: true });
    context.log.info({ hub: snapshot.id, epoch: snapshot.epoch }, "listed the hub");
  };
  const isTrusted = snapshot.restored === undefined;
  const isListening = () => isTrusted && isRemembered;
  const round = {
    context,
    writer,
    hubId: snapshot.id,
    hashKey,
    notebook: { writer: progress, basis: [snapshot.id, snapshot.epoch, isTrusted], hashKey },
    isTrusted,
    isListening,
    identityChanged,
    listed,
  };
  try {
    await together(
      signal,
      (scope) => watchKinds(round, scope),
      (scope) => untilChanged(context, snapshot, identityChanged, scope),
    );
  } catch (error) {
    if (!(error instanceof BackupArrived)) throw error;
    await withdrawSnapshot(writer);
    await recordArrival(context, snapshot, error, signal);
  }
}

/** Returns it as it was. */
async function withdrawSnapshot(writer: HubWriter): Promise<Snapshot | undefined> {
  const stored = storedSnapshot(writer);
  if (stored?.complete) await writer.put(SNAPSHOT, { ...stored, complete: false });
  return stored;
}

async function untilChanged(context: Context, first: Snapshot, bell: Bell, signal: AbortSignal) {
  for (let known = first; ;) {
    await bell.wait(IDENTIFY_PERIOD_MS, signal);
    known = await identify(context, known, signal);
    if (known.id !== first.id || known.epoch !== first.epoch || known.restored !== first.restored) return;
  }
}
