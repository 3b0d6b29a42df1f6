import { conditionOf, isInDoubt } from "@skerry/api";
import { amountsOf } from "@skerry/kube";
import { type Context, untilAborted } from "@skerry/runtime";

/** The fleet's health, as the hub's objects have it. No label is an object's name, so the series stay few. */
export function exportGauges({ view, metrics }: Context, signal: AbortSignal): Promise<void> {
  const placements = () => [...view.sourceKeys()].flatMap((key) => view.placementOf(key) ?? []);
  const gauges: Parameters<typeof metrics.gauge>[0][] = [
    {
      name: "skerry_hub_read_only",
      help: "1 while a restored hub awaits approval.",
      read: () => [[{}, Number(view.snapshot?.restored !== undefined)]],
    },
    {
      name: "skerry_hub_doubting",
      help: "1 while most members are away, and nothing fails over.",
      read: () => [[{}, Number(isInDoubt(view.clusters()))]],
    },
    {
      name: "skerry_member_ready",
      help: "1 while the member is Ready.",
      labelNames: ["member"],
      read: () =>
        view
          .clusters()
          .map(({ metadata, status }) => [
            { member: metadata.name },
            Number(conditionOf(status?.conditions, "Ready")?.status === "True"),
          ]),
    },
    {
      name: "skerry_member_free_ratio",
      help: "The part of the member's CPU, memory and pods that is not requested.",
      labelNames: ["member", "resource"],
      read: () =>
        view.clusters().flatMap(({ metadata, status }) => {
          const [all, free] = [
            amountsOf(status?.resources?.allocatable),
            amountsOf(status?.resources?.available),
          ];
          return ["cpu", "memory", "pods"].flatMap((resource) => {
            const total = all[resource];
            return total
              ? [[{ member: metadata.name, resource }, (free[resource] ?? 0) / total] as const]
              : [];
          });
        }),
    },
    {
      name: "skerry_copies",
      help: "Copies, by their state in their Placement.",
      labelNames: ["member", "state"],
      read: () =>
        placements()
          .flatMap(({ status }) => status?.clusters ?? [])
          .map(({ name, state }) => [{ member: name, state }, 1]),
    },
    {
      name: "skerry_placements",
      help: "Placements, by the reason of their condition Scheduled.",
      labelNames: ["scheduled", "reason"],
      read: () =>
        placements()
          .flatMap(({ status }) => conditionOf(status?.conditions, "Scheduled") ?? [])
          .map(({ status, reason }) => [{ scheduled: status, reason }, 1]),
    },
  ];
  for (const gauge of gauges) metrics.gauge(gauge, signal);
  return untilAborted(signal);
}
