import { compareVersions, isNamespace } from "@skerry/api";
import type { Apply, Copy, Outcome, Remove } from "@skerry/bus";

/** There is nothing to write, and this is the answer. */
type Report = { readonly kind: "report"; readonly outcome: Outcome };

export type ApplyStep =
  | Report
  | { readonly kind: "create" }
  | { readonly kind: "update"; readonly copy: Copy; readonly adopted: boolean }
  /** It was sent this content, and has changed since or may have. Only the member can tell if that is drift. */
  | { readonly kind: "verify"; readonly copy: Copy };

export type RemoveStep = Report | { readonly kind: "delete" | "release"; readonly copy: Copy };

const report = (outcome: Outcome): Report => ({ kind: "report", outcome });

export function planApply(
  order: Apply,
  copy: Copy | undefined,
  last: Outcome | undefined,
  hub: string,
): ApplyStep {
  const { digest } = order;
  if (!copy) return { kind: "create" };
  if (copy.deleting)
    return report({ state: "Waiting", digest, message: "the member is still deleting an earlier one" });

  const { marks, fingerprint } = copy;
  if (marks?.hub !== hub) {
    if (isNamespace(order.resource)) {
      return report({
        state: "Applied",
        digest,
        message: "the member's own namespace is used as it is",
      });
    }
    if (!marks && order.adopt) return { kind: "update", copy, adopted: true };
    const message = marks
      ? `the member already has one, which belongs to the hub ${marks.hub}`
      : "the member already has one that Skerry did not make: delete it there, or set conflictResolution: Adopt";
    return report({ state: "Conflict", digest, message });
  }

  if (marks.digest !== digest)
    return aheadOf(order, copy) ?? { kind: "update", copy, adopted: marks.adopted };
  const unchanged = last?.state === "Applied" && last.digest === digest && last.fingerprint === fingerprint;
  return unchanged ? report(last) : { kind: "verify", copy };
}

export function planRemove(order: Remove, copy: Copy | undefined, hub: string): RemoveStep {
  if (copy?.marks?.hub !== hub || copy.deleting) return report({ state: "Removed", digest: order.digest });
  return aheadOf(order, copy) ?? { kind: copy.marks.adopted ? "release" : order.action, copy };
}

function aheadOf({ version, digest }: Apply | Remove, { marks }: Copy): Report | undefined {
  if (!marks?.version || compareVersions(marks.version, version) <= 0) return undefined;
  return report({ state: "Ahead", digest, version: marks.version });
}
