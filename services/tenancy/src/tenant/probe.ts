import { conditionOf, type TenantCluster } from "@skerry/api";
import type { Trouble } from "@skerry/runtime";
import { inTime, PROBE_MS } from "../limits.ts";
import { asTrouble } from "../trouble.ts";

/** A tenant that was Ready is asked twice, so that one slow answer raises no alarm. */
export function whyUnreachable(
  { status }: TenantCluster,
  endpoint: string,
  ask: (signal: AbortSignal) => Promise<unknown>,
  signal: AbortSignal,
): Promise<Trouble | undefined> {
  const probe = () => inTime(ask, signal, PROBE_MS);
  const wasReady = conditionOf(status?.conditions, "Ready")?.status === "True";
  return (wasReady ? probe().catch(probe) : probe()).then(
    () => undefined,
    asTrouble("Unreachable", signal, `see that the hub has a way to ${endpoint}, or set spec.expose`),
  );
}
