/** Takes a tenant's ledger as far as what has been seen allows: through snapshots, a restore and an upgrade. */
import type { TenantCluster } from "@skerry/api";
import type { Trouble } from "@skerry/runtime";
import type { Ledger } from "./ledger.ts";
import { advanceRestore } from "./restore.ts";
import { advanceSnapshots } from "./snapshots.ts";
import { advanceUpgrade } from "./upgrade.ts";

export interface Seen {
  /** Whether the workload of this name, as the ledger now has it rendered, is rolled out. A Job: has succeeded. */
  isDone(name: string): boolean;
  /** When a Job succeeded, by the host's clock. */
  endOf(job: string): string | undefined;
  /** Whether it has a pod that is ready. */
  isUp(name: string): boolean;
  /** Whether one of those is as it is now rendered. */
  hasBegun(name: string): boolean;
  isGone(claim: string): boolean;
  /** Of the machines that the tenant has. */
  readonly kubelets: readonly { readonly machine: string; readonly version: string }[];
  /** The tenant's API was asked whether its data is whole, and has not said. */
  readonly isInDoubt?: boolean;
  readonly now: Date;
}

export type News =
  | { readonly name: "tenant.upgraded"; readonly from: string; readonly to: string }
  | { readonly name: "tenant.saved" | "tenant.restored"; readonly snapshot: string };

export interface Advance {
  readonly ledger: Ledger;
  /** What is under way, or refused. */
  readonly due?: Trouble | undefined;
  readonly news?: News;
}

export type Stage = (tenant: TenantCluster, ledger: Ledger, seen: Seen) => Advance;

/** At most one stage changes the ledger, since what was seen is about the rendering of the ledger as it was. */
export function advance(tenant: TenantCluster, ledger: Ledger, seen: Seen): Advance {
  const restore = advanceRestore(tenant, ledger, seen);
  // With a restore pending, a lower version may be the way back to the snapshot's.
  const mayUpgrade = !restore.due || ledger.version === undefined;
  const stages = [
    restore,
    ...(mayUpgrade ? [advanceUpgrade(tenant, ledger, seen)] : []),
    advanceSnapshots(tenant, ledger, seen),
  ];
  const changed = stages.find((stage) => stage.ledger !== ledger);
  if (changed) return changed;
  const discarded = ledger.discarded.filter((claim) => !seen.isGone(claim));
  return {
    ledger: discarded.length < ledger.discarded.length ? { ...ledger, discarded } : ledger,
    due: stages.find(({ due }) => due)?.due,
  };
}
