/** Nothing in a snapshot's Job tells whether etcd had started from nothing. Only the tenant's API does. */
import type { TenantCluster } from "@skerry/api";
import { type Advance, advance, type Seen } from "./advance.ts";
import type { Ledger } from "./ledger.ts";

export type Data = "whole" | "blank" | "unknown";

/**
 * As `advance`, but a snapshot is counted or deleted only if the data is whole.
 *
 * @param ask Is called after the Job was seen to be complete, since an earlier answer says nothing of what it saved.
 */
export async function advanceVouched(
  tenant: TenantCluster,
  ledger: Ledger,
  seen: Seen,
  ask: () => Promise<Data>,
): Promise<Advance> {
  const next = advance(tenant, ledger, seen);
  const prunes = !ledger.isBlank && next.ledger.snapshots.length < ledger.snapshots.length;
  if (!prunes && next.news?.name !== "tenant.saved") return next;
  const data = await ask();
  if (data === "blank") return { ledger: { ...ledger, isBlank: true } };
  return data === "whole" ? next : advance(tenant, ledger, { ...seen, isInDoubt: true });
}
