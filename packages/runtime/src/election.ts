/**
 * One holder for a Lease, as client-go has it: a candidate takes over when it has seen the Lease stand still for its
 * duration, by its own clock, and the holder stops before that unless it has renewed.
 */
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { microTimeOf } from "@skerry/api";
import { countIn, textIn } from "@skerry/interpret";
import { childOf, isConflict, type Kube, type KubeObject, type Manifest, pause, refOf } from "@skerry/kube";
import { together } from "./tasks.ts";

const DURATION_S = 10;
const DEADLINE_MS = 8000;
const RENEW_MS = 2000;
const LOOK_MS = 1000;
const FAREWELL_MS = 2000;

const ME = `${hostname()}_${randomUUID()}`;

const holderOf = (lease: KubeObject | undefined) => textIn(lease, "spec", "holderIdentity");

/** Waits for the Lease, and runs the task for as long as it holds it. Throws when it has lost it. */
export async function whileElected(
  kube: Kube,
  blank: Manifest,
  task: (signal: AbortSignal) => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  const write = (lease: KubeObject | undefined, holderIdentity: string, scope: AbortSignal) => {
    const spec = { holderIdentity, leaseDurationSeconds: DURATION_S, renewTime: microTimeOf(new Date()) };
    return lease ? kube.replace({ ...lease, spec }, scope) : kube.create({ ...blank, spec }, scope);
  };
  const read = (scope: AbortSignal) => kube.get(refOf(blank), scope);

  for (let seen = { version: "", at: 0 }; ; await pause(LOOK_MS, signal)) {
    const lease = await read(signal);
    const version = lease?.metadata.resourceVersion ?? "";
    if (version !== seen.version) seen = { version, at: performance.now() };
    const seconds = Math.max(DURATION_S, countIn(lease, "spec", "leaseDurationSeconds"));
    const isHeld = holderOf(lease) && holderOf(lease) !== ME && performance.now() - seen.at < 1000 * seconds;
    if (isHeld) continue;
    const taken = await write(lease, ME, signal).catch((error: unknown) => {
      if (!isConflict(error)) throw error;
    });
    if (taken) break;
  }

  const turn = childOf(signal);
  const endIn = (ms: number) => setTimeout(() => turn.abort(new Error("it could not renew its lease")), ms);
  let deadline = endIn(DEADLINE_MS);
  const renew = async (scope: AbortSignal) => {
    for (;;) {
      await pause(RENEW_MS, scope);
      const began = performance.now();
      const lease = await read(scope).catch(() => undefined);
      if (lease && holderOf(lease) !== ME) throw new Error(`${holderOf(lease)} has taken its lease`);
      if (!lease || !(await write(lease, ME, scope).catch(() => undefined))) continue;
      clearTimeout(deadline);
      deadline = endIn(began + DEADLINE_MS - performance.now());
    }
  };
  try {
    await together(turn.signal, task, renew);
  } catch (error) {
    throw turn.signal.aborted ? turn.signal.reason : error;
  } finally {
    clearTimeout(deadline);
    turn.abort();
    const farewell = AbortSignal.timeout(FAREWELL_MS);
    await read(farewell)
      .then((lease) => (holderOf(lease) === ME ? write(lease, "", farewell) : undefined))
      .catch(() => undefined);
  }
}
