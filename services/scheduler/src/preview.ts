/** Decisions made outside the scheduler, by the same function, from what the hub's objects say of the fleet. */
import {
  type Cluster,
  isWorkload,
  type PlacementSpec,
  type Policy,
  type SchedulerProfile,
} from "@skerry/api";
import type { KubeObject } from "@skerry/kube";
import { conclude, type HttpPlugins } from "./conclude.ts";
import { type Decided, decide } from "./decide.ts";
import { isInDoubt } from "./doubt.ts";
import { isNeededBy, type Placed } from "./needed.ts";
import { Room } from "./room/room.ts";
import { stockOfStatus } from "./room/stock.ts";
import { indexByName } from "./shares.ts";
import { type Workload, workloadOf } from "./workload.ts";
import type { World } from "./world.ts";

export interface Setting {
  readonly policies: readonly Policy[];
  readonly profiles: readonly SchedulerProfile[];
  readonly fleet: readonly Cluster[];
  readonly webhooks: HttpPlugins;
  readonly now: number;
}

export interface Subject {
  readonly source: KubeObject;
  readonly previous: PlacementSpec | undefined;
  /** A held edit goes on waiting, and a toleration has yet to run out. */
  readonly asOfNow?: boolean;
}

/**
 * Where each object would end up. What is placed is taken to run, every new replica to become ready,
 * and a held edit to be approved. Each decision reserves room against those that follow it.
 */
export async function preview<Item extends Subject>(
  subjects: readonly Item[],
  setting: Setting,
  signal: AbortSignal,
): Promise<(Item & { readonly decision: Decided })[]> {
  const { profiles, webhooks } = setting;
  const fleet = setting.fleet.toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  const rooms = new Map(
    fleet.map(({ metadata, status }) => [
      metadata.name,
      status?.resources && new Room(stockOfStatus(status.resources)),
    ]),
  );
  const placed = new Map<string | undefined, Placed[]>();
  const decisions = new Map<Item, Decided>();

  // Workloads go first, since configuration stays for as long as they do.
  for (const subject of subjects.toSorted(
    (a, b) => Number(isWorkload(b.source)) - Number(isWorkload(a.source)),
  )) {
    signal.throwIfAborted();
    const { source, previous } = subject;
    const { namespace } = source.metadata;
    const workload = workloadOf(source);
    const running = runningOf(workload, previous);
    const policies = setting.policies.filter(
      ({ metadata }) => !metadata.namespace || metadata.namespace === namespace,
    );
    const neighbours = placed.get(namespace) ?? [];
    const world: World = {
      now: setting.now,
      confidentSince: isInDoubt(fleet) ? undefined : 0,
      taintedSince: () => (subject.asOfNow ? setting.now : 0),
      roomIn: (member) => rooms.get(member),
      isCounting: () => false,
      runningIn: (member) => ({ count: running(member) }),
      stuckIn: () => undefined,
      readyIn: () => Infinity,
      isNeededIn: (member, policy) =>
        fleet.some(
          (cluster) =>
            cluster.metadata.name === member &&
            isNeededBy(namespace ? neighbours : [...placed.values()].flat(), cluster, policy),
        ),
      isLarge: () => false,
    };
    const situation = {
      source,
      previous,
      policies,
      profiles,
      fleet,
      world,
      rebalance: false,
      approved: subject.asOfNow ? undefined : previous?.held,
      withdrawalId: "",
    };
    const decision = await conclude(
      (replies) => ({ situation, decision: decide(situation, replies) }),
      webhooks,
      signal,
    );
    if (decision.kind !== "decided") continue;

    decisions.set(subject, decision);
    if (workload.runsPods) neighbours.push({ source, spec: decision.spec, policies });
    placed.set(namespace, neighbours);
    for (const { name, replicas = workload.size } of decision.spec?.clusters ?? []) {
      const had = previous?.clusters.find((share) => share.name === name);
      rooms
        .get(name)
        ?.reserve(workload.key, workload.pod, replicas - (had ? (had.replicas ?? workload.size) : 0));
    }
  }
  return subjects.flatMap((subject) => {
    const decision = decisions.get(subject);
    return decision ? [{ ...subject, decision }] : [];
  });
}

function runningOf({ size }: Workload, previous: PlacementSpec | undefined): (member: string) => number {
  const [shares, cramped] = [indexByName(previous?.clusters), indexByName(previous?.beyondRoom)];
  return (member) => {
    const share = shares.get(member);
    return share ? Math.max(0, (share.replicas ?? size) - (cramped.get(member)?.replicas ?? 0)) : 0;
  };
}
