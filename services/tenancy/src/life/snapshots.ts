import { millisecondsOf, type TenantSnapshot, timestampOf } from "@skerry/api";
import { sameJson } from "@skerry/kube";
import { passing } from "../trouble.ts";
import type { Seen, Stage } from "./advance.ts";
import type { Ledger } from "./ledger.ts";

/** A user may have given a snapshot the name that is next. */
export function freeName(stem: string, { snapshots, lastSnapshot }: Ledger): string {
  let number = lastSnapshot + 1;
  while (snapshots.some(({ name }) => name === `${stem}-${number}`)) number++;
  return `${stem}-${number}`;
}

export function withSnapshot(ledger: Ledger, name: string, cause: TenantSnapshot["cause"]): Ledger {
  const lastSnapshot = ledger.lastSnapshot + 1;
  const snapshot = { name, cause, claim: `snapshot-${lastSnapshot}`, version: ledger.target };
  return { ...ledger, lastSnapshot, snapshots: [...ledger.snapshots, snapshot] };
}

export function savingOf({ name, claim }: TenantSnapshot, seen: Seen) {
  const state =
    seen.isInDoubt && seen.isDone(claim)
      ? "counts only once the tenant's API shows that etcd has its data"
      : "is being taken";
  return passing("Saving", `the snapshot ${name} ${state}`);
}

export const advanceSnapshots: Stage = ({ metadata: { uid }, spec }, ledger, seen) => {
  if (ledger.version === undefined) return { ledger };
  const { snapshots } = ledger;
  if (ledger.isBlank) {
    // One that is under way may be of either data. So it is never offered, and its claim is not deleted.
    const taken = snapshots.filter(({ takenAt }) => takenAt);
    return { ledger: taken.length < snapshots.length ? { ...ledger, snapshots: taken } : ledger };
  }
  const { take = [], every, keep = Infinity } = spec.snapshots ?? {};

  const finished = snapshots.find(({ takenAt, claim }) => !takenAt && seen.isDone(claim));
  if (finished && !seen.isInDoubt) {
    // It may have waited for the API for days.
    const end = Date.parse(seen.endOf(finished.claim) ?? "");
    const takenAt = timestampOf(end < seen.now.getTime() ? new Date(end) : seen.now);
    const taken = { ...finished, version: ledger.target, takenAt };
    return {
      ledger: { ...ledger, snapshots: snapshots.map((one) => (one === finished ? taken : one)) },
      news: { name: "tenant.saved", snapshot: finished.name },
    };
  }

  const asked = take.find((name) => !snapshots.some((one) => one.name === name));
  if (asked !== undefined) return { ledger: withSnapshot(ledger, asked, "Asked") };

  const ofCause = (cause: TenantSnapshot["cause"]) => snapshots.filter((one) => one.cause === cause);
  const latest = ofCause("Schedule").at(-1);
  const isOver = (since: string | undefined, period: string) =>
    since !== undefined && seen.now.getTime() - Date.parse(since) >= millisecondsOf(period);
  if (every && (!latest || isOver(latest.takenAt, every)))
    return { ledger: withSnapshot(ledger, freeName("scheduled", ledger), "Schedule") };

  // An old one goes only when its successor is complete.
  const beyond = (cause: TenantSnapshot["cause"], most: number) =>
    ofCause(cause)
      .filter(({ takenAt }) => takenAt)
      .slice(0, -most);
  const wasListed = ledger.listed?.uid === uid ? ledger.listed.names : [];
  const dropped = snapshots.filter(({ name }) => wasListed.includes(name) && !take.includes(name));
  const isHeld = ({ name }: TenantSnapshot) =>
    take.includes(name) || name === spec.restore?.snapshot || name === ledger.guard?.snapshot;
  const spare = new Set(
    [...dropped, ...beyond("Schedule", keep), ...beyond("Upgrade", 1)].filter((one) => !isHeld(one)),
  );
  const names = [...take, ...dropped.filter((one) => !spare.has(one)).map(({ name }) => name)].toSorted();
  const listed = names.length > 0 ? { uid, names } : undefined;
  if (spare.size > 0 ? !seen.isInDoubt : !sameJson(listed, ledger.listed))
    return {
      ledger: {
        ...ledger,
        listed,
        snapshots: snapshots.filter((one) => !spare.has(one)),
        discarded: [...ledger.discarded, ...[...spare].map(({ claim }) => claim)],
      },
    };

  const pending = snapshots.find(({ takenAt }) => !takenAt);
  return { ledger, due: pending && savingOf(pending, seen) };
};
