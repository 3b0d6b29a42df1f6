import { conditionOf } from "@skerry/api";
import type { Context } from "@skerry/runtime";
import type { Autoscaler } from "./autoscalers.ts";
import { type Account, nextStatus, Stored } from "./status.ts";

/** Writes an HPA's status if there is news, and tells of each new reason for which it cannot work. */
export async function report(
  { hub, view, emit }: Context,
  { object, spec, target }: Autoscaler,
  account: Omit<Account, "observedGeneration">,
  signal: AbortSignal,
): Promise<void> {
  const { name, uid, generation, resourceVersion } = object.metadata;
  const stored = object["status"];
  const status = nextStatus(stored, spec.metrics, { ...account, observedGeneration: generation }, new Date());
  if (!status) return;

  const stall = account.findings.find((found) => found.type !== "ScalingLimited" && found.status === "False");
  const before = stall && conditionOf(Stored.parse(stored).conditions, stall.type);
  if (stall && before?.reason !== stall.reason) {
    const data = { resource: target, autoscaler: name, reason: stall.reason, message: stall.message };
    await emit({
      name: "autoscaler.stalled",
      data,
      occasion: `${uid} ${before?.reason} ${before?.lastTransitionTime}`,
    });
  }
  const written = await hub.setStatus(object, status, signal);
  await view.echo(written, resourceVersion, signal);
}
