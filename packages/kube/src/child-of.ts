import { setMaxListeners } from "node:events";

/** A controller that also aborts with its parent. `AbortSignal.any` leaks under a long-lived parent. */
export function childOf(parent: AbortSignal): AbortController {
  const child = new AbortController();
  setMaxListeners(0, child.signal);
  const abort = () => child.abort(parent.reason);
  if (parent.aborted) abort();
  parent.addEventListener("abort", abort, { once: true });
  child.signal.addEventListener("abort", () => parent.removeEventListener("abort", abort), { once: true });
  return child;
}
