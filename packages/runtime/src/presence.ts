import { leaseOf, renewedAt, type Replica, REPLICA_RENEW_MS, REPLICAS } from "@skerry/api";
import { hasCode, type Kube, messageOf, pause, refOf, sameJson } from "@skerry/kube";
import type { Logger } from "pino";

const LOOK_MS = 1000;
const FAREWELL_MS = 2000;
/** A dead process's lease is kept for this long, so that `doctor` can say when it was last heard of. */
const KEEP_MS = 15 * 60_000;

/** Keeps the process's Lease on the hub until the signal aborts. Nothing depends on it but `doctor`. */
export async function keepPresent(hub: Kube, describe: () => Replica, log: Logger, signal: AbortSignal) {
  let told: { replica: Replica; at: number } | undefined;
  let sweptAt = -Infinity;
  let hasWarned = false;
  while (!signal.aborted) {
    const [replica, at] = [describe(), performance.now()];
    try {
      if (!told || at - told.at >= REPLICA_RENEW_MS || !sameJson(replica, told.replica)) {
        const lease = await hub.apply(leaseOf(replica, new Date()), signal);
        told = { replica, at };
        if (at - sweptAt > KEEP_MS) {
          sweptAt = at;
          await sweep(hub, renewedAt(lease) - KEEP_MS, signal);
        }
      }
    } catch (error) {
      // A hub that is away, or is none yet, is told of by the probes.
      if (hasCode(error, 403) && !hasWarned)
        log.warn(`skerry doctor cannot see this process: ${messageOf(error)}`);
      hasWarned ||= hasCode(error, 403);
      told = { replica, at };
    }
    await pause(LOOK_MS, signal).catch(() => undefined);
  }
  const lease = refOf(leaseOf(describe(), new Date()));
  await hub.delete(lease, AbortSignal.timeout(FAREWELL_MS)).catch(() => undefined);
}

async function sweep(hub: Kube, before: number, signal: AbortSignal): Promise<void> {
  for (const lease of await hub.list(REPLICAS, signal)) {
    const { resourceVersion } = lease.metadata;
    if (renewedAt(lease) < before) await hub.delete(refOf(lease), signal, { resourceVersion });
  }
}
