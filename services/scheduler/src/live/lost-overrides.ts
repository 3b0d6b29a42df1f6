import { API_VERSION, type AppliedOverride, overridePolicies } from "@skerry/api";
import { keyOf } from "@skerry/kube";
import type { HubView } from "@skerry/runtime";

/** By then every object has been decided, or is frozen and may as well start afresh. */
const MEMORY_MS = 600_000;

/** Since when each override policy that a Placement records has been gone. A restart counts from itself. */
export class LostOverrides {
  readonly #since = new Map<string, number>();

  constructor(view: HubView, signal: AbortSignal) {
    view.policyChanges.listen(() => {
      for (const [key, since] of this.#since)
        if (view.object(key) || Date.now() - since > MEMORY_MS) this.#since.delete(key);
    }, signal);
  }

  since({ kind, name }: AppliedOverride, namespace: string | undefined): number {
    const key = keyOf({
      apiVersion: API_VERSION,
      kind,
      name,
      namespace: kind === overridePolicies.kind ? namespace : "",
    });
    const since = this.#since.get(key) ?? Date.now();
    this.#since.set(key, since);
    return since;
  }
}
