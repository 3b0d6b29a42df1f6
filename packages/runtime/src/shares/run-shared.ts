import { ALL_PARTITIONS } from "@skerry/bus";
import type { Context, Service } from "../service.ts";
import { together } from "../tasks.ts";
import { Participant } from "./participant.ts";

/** Runs a service on its share of the units, beside any other replicas. */
export async function runShared(service: Service, context: Context, signal: AbortSignal): Promise<void> {
  const { id: me, bus, view, shares, metrics, log } = context;
  const units = () => (service.units ? service.units(view) : ALL_PARTITIONS);
  const participant = service.needsNoLease
    ? undefined
    : new Participant({ register: await bus.register(service.name), me, shares, units });
  const [active, owned] = [metrics.active.labels(service.name), metrics.shares.labels(service.name)];
  let count = 0;
  const report = () => {
    const now = [...shares.held()].filter((unit) => shares.owns(unit)).length;
    if (now !== count) log.info({ units: now }, "its share has changed");
    owned.set((count = now));
  };

  active.set(1);
  try {
    await together(
      signal,
      (scope) => service.run(context, scope),
      ...(participant
        ? [
            (scope: AbortSignal) => {
              shares.changes.listen(report, scope);
              if (service.units) view.fleetChanges.listen(() => participant.wake(), scope);
              return participant.run(scope);
            },
          ]
        : []),
    );
  } finally {
    active.set(0);
    owned.set(0);
    // If this fails, the others notice its silence instead.
    if (!bus.failure.aborted) await participant?.leave().catch(() => undefined);
  }
}
