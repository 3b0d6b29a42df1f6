import { Duration, millisecondsOf } from "@skerry/api";
import { hasCode, type Kube, messageOf, pause, Unreachable, UserError } from "@skerry/kube";
import { warn } from "../output.ts";

const RETRY_MS = 1000;

/** Waits for a hub that is still starting, and says why. */
export async function untilAnswering(hub: Kube, duration: string, signal: AbortSignal): Promise<void> {
  if (!Duration.safeParse(duration).success)
    throw new UserError(`--wait ${duration} is no duration`, "Write it as 90s or 10m.");
  const deadline = performance.now() + millisecondsOf(duration);
  for (let reported = ""; ; await pause(RETRY_MS, signal)) {
    try {
      await hub.transport.request({ path: "/readyz" }, signal);
      return;
    } catch (error) {
      const isStarting = error instanceof Unreachable || hasCode(error, 500, 503);
      if (!isStarting || performance.now() > deadline) throw error;
      const cause = error instanceof Unreachable ? messageOf(error) : "it is not ready";
      if (cause !== reported) warn(`waiting for the hub: ${(reported = cause)}`);
    }
  }
}
