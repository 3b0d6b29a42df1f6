import { describeTaint, type Taint, tolerates } from "@skerry/api";
import type { Filter, Objection, Request } from "../plugin.ts";

export const taintToleration: Filter = {
  name: "TaintToleration",
  judge({ name, cluster }, request) {
    const objections = cluster.spec.taints?.flatMap((taint) => objectionTo(taint, name, request) ?? []);
    const dueAt = ({ effect, until = Number.MAX_VALUE }: Objection) => (effect === "Evict" ? 0 : until);
    return objections?.sort((a, b) => dueAt(a) - dueAt(b))[0];
  },
};

function objectionTo(taint: Taint, member: string, { rules, world }: Request): Objection | undefined {
  if (taint.effect === "PreferNoSchedule") return undefined;
  const matching = rules.tolerations?.filter((toleration) => tolerates(toleration, taint)) ?? [];
  const message = `spec.tolerations does not cover its taint ${describeTaint(taint)}`;
  if (matching.length === 0) return { effect: taint.effect === "NoExecute" ? "Evict" : "Close", message };

  const seconds = Math.min(...matching.map(({ tolerationSeconds = Infinity }) => tolerationSeconds));
  if (taint.effect === "NoSchedule" || seconds === Infinity) return undefined;
  const until = Math.max(world.taintedSince(member, taint), world.confidentSince ?? 0) + seconds * 1000;
  const brief = `${message} for more than ${seconds} s`;
  return until <= world.now
    ? { effect: "Evict", message: brief }
    : { effect: "Close", message: brief, until };
}
