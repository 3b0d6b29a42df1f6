/** What a new set of shares amounts to, beside the last. */
import { type Share, targetOf } from "@skerry/api";
import { sameJson } from "@skerry/kube";
import { drain } from "../plugins/filter/drain.ts";
import type { Member, Request } from "../plugins/plugin.ts";
import { indexByName, replicasIn } from "../shares.ts";
import type { Appraisal } from "./appraise.ts";

/** The members that lose their copy, or some of their replicas. */
export function shrunkOf(members: readonly Member[], shares: readonly Share[]): Member[] {
  const after = indexByName(shares);
  return members.filter(
    ({ name, share }) =>
      share && (after.has(name) ? (after.get(name)?.replicas ?? 0) < (share.replicas ?? 0) : true),
  );
}

/** Room is measured for a share that grows. One that does not is not written again whenever room changes. */
export function beyondRoomOf(
  members: readonly Member[],
  shares: readonly Share[],
  request: Request,
  appraisal: Appraisal,
) {
  const { workload, before } = request;
  const after = indexByName(workload.pod ? shares : []);
  const known = indexByName(before.beyondRoom);
  return members
    .filter(({ name }) => after.has(name))
    .flatMap((member) => {
      const { name, share } = member;
      const pods = after.get(name)?.replicas ?? workload.size;
      const growth = pods - (share ? (share.replicas ?? workload.size) : 0);
      const replicas =
        growth > 0 || appraisal.reshaped
          ? pods - appraisal.capacityOf(member)
          : (known.get(name)?.replicas ?? 0) + growth;
      return replicas > 0 ? [{ name, replicas }] : [];
    });
}

interface Change {
  readonly request: Request;
  readonly shrunk: readonly Member[];
  readonly returning: ReadonlyMap<string, unknown>;
  /** Replicas were stuck. */
  readonly due: boolean;
  readonly divided: boolean;
}

export function reasonFor({ request, shrunk, returning, due, divided }: Change): string {
  const { before, rules, workload, motive } = request;
  const previous = targetOf(before);
  if (previous.length === 0 && !before.departed) return "Created";
  if (motive === "rebalance") return "Rebalanced";

  const verdicts = shrunk.flatMap(({ verdict }) => verdict ?? []);
  const eviction = verdicts.find(({ effect }) => effect === "Evict");
  if (verdicts.some(({ effect }) => effect === "Lose")) return "FailedOver";
  if (eviction) return eviction.filter === drain.name ? "Drained" : "Tainted";
  if (returning.size > 0) return "FailedBack";
  if (before.policy && !sameJson(before.policy.rules, rules)) return "PolicyChanged";
  if (before.inputs === workload.reading.inputs) return due ? "Migrated" : "FleetChanged";

  const size = divided
    ? replicasIn(previous) + (before.unplaced ?? 0)
    : (previous[0]?.replicas ?? workload.size);
  return size === workload.size ? "ObjectChanged" : "Scaled";
}
